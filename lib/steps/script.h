// Works out what a shell script writes to $GITHUB_OUTPUT and $GITHUB_ENV, without running it.

#ifndef MUSTER_LIB_STEPS_SCRIPT_H_
#define MUSTER_LIB_STEPS_SCRIPT_H_

#include <optional>
#include <string>
#include <vector>

#include "absl/functional/function_ref.h"
#include "lib/base/source.h"
#include "lib/expr/value.h"
#include "lib/steps/masks.h"

namespace muster::steps {

// What a step writes to $GITHUB_OUTPUT, or to $GITHUB_ENV.
struct Writes {
  struct Write {
    std::string name;
    expr::Value value;
    expr::Condition when;
  };

  // This holds if the step runs a program that could write anything. `later` writes still win.
  expr::Condition spoiled = false;
  std::vector<Write> later;
};

struct ScriptEffect {
  Writes outputs;
  Writes env;
  std::vector<Mask> masks;
  std::vector<std::string> path;  // What it puts in front of PATH, if it is run.
};

struct Script {
  std::string text;                 // With kPasted for each of `pasted`.
  std::vector<expr::Value> pasted;  // The expressions that are not known.
  std::string name;                 // Keeps its unknowns apart from those of other scripts.
  Location step;
  bool in_bash = true;
  bool stops_on_error = true;  // The shell starts with -e.
  bool traces = false;         // It starts with -x.
};

// Reads a script for bash or sh, assuming that no program makes it fail. Returns nullopt if its
// writes cannot be proved. `variable` gives the value of a variable that the script has not set.
std::optional<ScriptEffect> ReadScript(const Script& script,
                                       absl::FunctionRef<expr::Value(const std::string&)> variable);

}  // namespace muster::steps

#endif  // MUSTER_LIB_STEPS_SCRIPT_H_

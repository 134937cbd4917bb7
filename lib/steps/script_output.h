// Interprets the lines that a script writes as the runner does: as records or workflow commands.

#ifndef MUSTER_LIB_STEPS_SCRIPT_OUTPUT_H_
#define MUSTER_LIB_STEPS_SCRIPT_OUTPUT_H_

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "lib/base/source.h"
#include "lib/expr/value.h"
#include "lib/steps/script.h"

namespace muster::steps {

// What a printed line asks of the runner: `::verb name=NAME::DATA` from its start, or
// `##[verb name=NAME;]DATA` from anywhere in it.
struct WorkflowCommand {
  std::string verb;  // In lower case.
  std::string name;
  std::string data;
};

// The runner also takes the `token` of an earlier `stop-commands` for a verb.
std::optional<WorkflowCommand> ParseWorkflowCommand(std::string_view line,
                                                    std::string_view token = "");

// Whether text holds the start of a command that affects outputs or variables.
bool MentionsWorkflowCommand(std::string_view text);

// Where a stream of a script leads. With `tee`, that is several places.
struct Sink {
  bool has_file() const { return outputs || env; }
  Sink operator|(const Sink& it) const {
    return {outputs || it.outputs, env || it.env, log || it.log, other || it.other};
  }

  bool outputs = false;
  bool env = false;
  bool log = false;    // The runner reads commands there.
  bool other = false;  // A program or an ordinary file, from which it may come back.
};

class ScriptOutput {
 public:
  explicit ScriptOutput(const Location& step) : step_(step) {}

  // Handles the line that `echo` prints for `parts`. Returns false if its effect is not known.
  bool Echo(std::span<const expr::Value> parts, const Sink& sink, const expr::Condition& when);

  // Notes that text is logged that may lack its line break, if `when` holds.
  void LeaveLineOpen(const expr::Condition& when) { line_is_open_ = line_is_open_ | when; }

  // Notes that a program runs that could write anything to $GITHUB_OUTPUT and $GITHUB_ENV.
  void Spoil(const expr::Condition& when);

  ScriptEffect Finish() &&;

 private:
  bool Record(std::span<const expr::Value> parts, const Sink& sink, const expr::Condition& when);
  bool Log(std::span<const expr::Value> parts, const expr::Condition& when);

  Location step_;
  ScriptEffect effect_;
  std::vector<Writes::Write> printed_;  // By `set-output`.
  expr::Condition line_is_open_ = false;
};

}  // namespace muster::steps

#endif  // MUSTER_LIB_STEPS_SCRIPT_OUTPUT_H_

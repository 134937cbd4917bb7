// What a step does, as far as its text tells. Checks ask this, and never search a script
// themselves.

#ifndef MUSTER_LIB_STEPS_FACTS_H_
#define MUSTER_LIB_STEPS_FACTS_H_

#include <cstddef>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "lib/expr/evaluate.h"
#include "lib/expr/syntax.h"
#include "lib/steps/actions.h"
#include "lib/workflow/template.h"
#include "lib/workflow/workflow.h"

namespace muster::steps {

// A word of a script after the shell has removed its quotes.
struct Word {
  // A part that is known only at run time: a variable, an expression, or, if neither is set,
  // something else such as a command's output.
  struct Hole {
    std::string variable;
    const expr::Node* expression = nullptr;
  };

  Word Part(size_t start, size_t size = std::string::npos) const;
  void Add(const Word& more);

  std::string text;  // With kPasted for each hole.
  std::vector<Hole> holes;
};

struct Assignment {
  std::string name;  // Empty if it is not known.
  Word value;
};

// The lists hold everything that the step may do, on any path through its script.
struct StepFacts {
  struct Invocation {
    std::vector<Word> words;   // The program, its arguments, and any here-document.
    bool only_prints = false;  // To the log, the summary or the runner's files.
  };

  struct Artifact {
    const workflow::Binding* name = nullptr;  // Null for the action's default.
    std::string_view usual_name;
    bool is_pattern = false;
    bool is_exclusive = false;  // The step uploads it, and fails if the run has one of that name.
  };

  // Returns whether a command starts with these words, such as "git tag".
  bool Runs(std::string_view start) const;

  Role role = Role::kOther;
  // False if the parser cannot read the script. It may then do anything, and the lists are empty.
  bool is_understood = true;
  std::vector<Invocation> commands;
  bool runs_programs = false;  // A program may read any variable, and its writes are not listed.

  std::set<std::string> variables_read;
  std::vector<Assignment> variables;  // Of the shell.
  std::vector<Assignment> exports;    // To $GITHUB_ENV.
  std::vector<Assignment> outputs;  // One that copies a variable is listed with each of its values.
  std::vector<Word> files_read;     // By redirection.
  std::vector<Word> files_written;  // By redirection or `tee`.

  // The words that can decide what the step does: those that it tests or passes to a program, but
  // not those that it only prints, and the values of the variables in them.
  std::vector<Word> tested;
  bool handles_empty = false;  // It tests for an empty value, or has a default for one.
  bool can_fail = false;
  bool asserts = false;  // It fails on purpose, as with `exit 1` or a bare `test`.

  // It pipes a program into `tee`, and relies on the shell's options to notice its failure.
  bool pipes_into_tee = false;
  // The first mention of a file such as $GITHUB_OUTPUT, in the syntax of each kind of shell.
  std::string file_as_in_bash;
  std::string file_as_in_powershell;

  std::optional<Artifact> upload;
  std::optional<Artifact> download;  // From this run.
  bool may_upload = false;           // It may upload artifacts with any name.
  std::vector<Request> requests;
  bool may_log_git_in = false;  // It may give git another remote, or other credentials.
};

// With a scope, the expressions and variables that it knows are filled in. The facts point into the
// step.
StepFacts AnalyzeStep(const workflow::Step& step, const expr::Scope* scope = nullptr);
StepFacts AnalyzeScript(const workflow::Template& script, const expr::Scope* scope = nullptr);

}  // namespace muster::steps

#endif  // MUSTER_LIB_STEPS_FACTS_H_

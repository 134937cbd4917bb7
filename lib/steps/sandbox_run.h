// Runs a job's first steps in the sandbox for --run-steps, and decides which outputs are reliable.

#ifndef MUSTER_LIB_STEPS_SANDBOX_RUN_H_
#define MUSTER_LIB_STEPS_SANDBOX_RUN_H_

#include <cstddef>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "lib/base/containers.h"
#include "lib/base/file_tree.h"
#include "lib/expr/evaluate.h"
#include "lib/expr/source.h"
#include "lib/expr/value.h"
#include "lib/steps/machine.h"
#include "lib/steps/script.h"
#include "lib/steps/workspace.h"
#include "lib/workflow/template.h"
#include "lib/workflow/workflow.h"

namespace muster::steps {

// Returns the position of the last step that a value depends on. The steps must have been read.
std::optional<size_t> DecidingStepOf(const expr::Value& value, const workflow::JobSpec& job);

// Returns why no run can get through this step in any scenario, or nullopt if one might.
std::optional<expr::UnreliableRun> ObstacleTo(size_t step, const workflow::JobSpec& job);

struct RunOutputs {
  Variables reliable;                  // The keys are the names of the job's outputs.
  expr::UnreliableRun unreliable_run;  // Why the other outputs are unreliable.
  expr::Sources missing_values;
};

// Runs a job's first `steps`. If that gives a `wanted` output, runs them again to confirm it.
RunOutputs RunSteps(const RunningJob& running, Machine& machine, size_t steps,
                    std::span<const workflow::Binding* const> wanted, const expr::Scope& scope);

// One run of a job's first steps on a machine. It ends at the first unreliable step, as later steps
// may need what that one would have written.
class SandboxRun {
 public:
  SandboxRun(const RunningJob& running, Session& session, size_t steps)
      : running_(running), session_(session), steps_(steps) {}

  // Gives the scope the `github` and `runner` contexts of this run.
  void Prepare(expr::Scope& scope) const;

  // The next step of the job itself is about to start.
  void Advance(const workflow::Step& step);

  bool going() const { return !unreliable_run_ && begun_ <= steps_; }

  // These take a step that runs if `runs` holds. If they return no result, the run has ended,
  // unless the step was `harmless`: known to change no file.
  std::optional<ScriptEffect> Run(const workflow::Step& step, const expr::Condition& runs,
                                  bool harmless, const expr::Scope& scope);
  const FileTree* CheckOut(const expr::Condition& runs, const expr::Object& inputs,
                           const expr::Scope& scope);

  // Returns the folder of an action that a step names with `$/`, or an unknown on failure.
  expr::Value Download(const std::string& folder);

  // Puts folders in front of PATH for the steps that follow.
  void AddToPath(std::span<const std::string> folders) { Append(path_, folders); }

  // Ends the run as unreliable. `why` starts with a verb.
  void End(std::string_view why, std::string log = "");

  // Returns what ended the run, or else what went wrong in a harmless step.
  std::optional<expr::UnreliableRun> unreliable_run() const {
    return unreliable_run_ ? unreliable_run_ : passed_over_;
  }

  // Returns the unknowns that its steps were given.
  const expr::Sources& missing_values() const { return lacked_; }

 private:
  // These fail with a message that starts with a verb.
  absl::StatusOr<Launch> LaunchOf(const workflow::Step& step, const expr::Condition& runs,
                                  const expr::Scope& scope);
  absl::StatusOr<Checkout> CheckoutOf(const expr::Object& inputs, const expr::Scope& scope);
  absl::StatusOr<std::string> TextOf(const workflow::Template* part, const expr::Scope& scope);
  absl::Status RequireKnown(const expr::Value& value);

  const RunningJob& running_;
  Session& session_;
  size_t steps_;
  size_t begun_ = 0;
  std::string title_;
  bool cancelled_ = false;
  std::optional<expr::UnreliableRun> unreliable_run_;
  std::optional<expr::UnreliableRun> passed_over_;
  expr::Sources lacked_;
  std::vector<std::string> path_;
};

}  // namespace muster::steps

#endif  // MUSTER_LIB_STEPS_SANDBOX_RUN_H_

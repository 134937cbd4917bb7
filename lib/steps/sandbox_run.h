// Runs a job's first steps in the sandbox for --run-steps, and decides which outputs are reliable.

#ifndef MUSTER_LIB_STEPS_SANDBOX_RUN_H_
#define MUSTER_LIB_STEPS_SANDBOX_RUN_H_

#include <cstddef>
#include <map>
#include <optional>
#include <set>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "lib/base/containers.h"
#include "lib/base/file_tree.h"
#include "lib/expr/cases.h"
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

// An action outside the workspace.
struct ActionPlace {
  std::string repository;  // Empty for the workflow's own.
  std::string ref;
  std::string folder;
  const FileTree* files = nullptr;  // Null if they are not available.
};

// Finds the action of another repository that a step uses, unless Muster stands in for it.
ActionPlace FindRemoteAction(const workflow::Step& step, Machine& machine);

// Returns why no run can get through this step in any scenario, or nullopt if one might. Without a
// machine, no action of another repository is available.
std::optional<expr::UnreliableRun> ObstacleTo(size_t step, const workflow::JobSpec& job,
                                              Machine* machine);

struct RunOutputs {
  std::map<std::string, expr::Value> reliable;  // The keys are the names of the job's outputs.
  expr::UnreliableRun unreliable_run;           // Why the other outputs are unreliable.
  expr::Sources missing_values;
};

// Runs a job's first `steps`. If that gives a `wanted` output, runs them again to confirm it. Steps
// that are given one of a few values are run for each that `reached` allows.
RunOutputs RunSteps(const RunningJob& running, Machine& machine, size_t steps,
                    std::span<const workflow::Binding* const> wanted, const expr::Scope& scope,
                    const expr::Condition& reached);

// What all runs of a job's first steps share.
struct Trial {
  // Returns the value in the current case. What only steps could tell stays unknown.
  expr::Value Settle(const expr::Value& value);

  RunningJob running;
  Machine& machine;
  size_t steps = 0;
  std::span<const workflow::Binding* const> wanted;
  expr::Cases cases;
  std::set<std::string> lacked_variables;  // Steps read these, so their cases matter.
  bool asked_git = false;
};

// One run of a job's first steps on a machine. It ends at the first unreliable step, as later steps
// may need what that one would have written.
class SandboxRun {
 public:
  SandboxRun(Trial& trial, Session& session, const EventInfo& event_info)
      : trial_(trial), running_(trial.running), session_(session), event_info_(event_info) {}

  Trial& trial() const { return trial_; }

  // Gives the scope the `github` and `runner` contexts of this run.
  void Prepare(expr::Scope& scope) const;

  // The next step of the job itself is about to start.
  void Advance(const workflow::Step& step);

  bool going() const { return !unreliable_run_ && begun_ <= trial_.steps; }

  // These take a step that runs if `runs` holds. If they return no result, the run has ended,
  // unless the step was `harmless`: known to change no file.
  std::optional<ScriptEffect> Run(const workflow::Step& step, const expr::Condition& runs,
                                  bool harmless, const expr::Scope& scope);
  const FileTree* CheckOut(const expr::Condition& runs, const expr::Object& inputs,
                           const expr::Scope& scope);

  // Returns the folder of an action, or an unknown on failure.
  expr::Value Download(const ActionPlace& action);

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

  Trial& trial_;
  const RunningJob& running_;
  Session& session_;
  const EventInfo& event_info_;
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

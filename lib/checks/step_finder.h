// Finds the steps of planned jobs that a check is about, each with what its expressions see.

#ifndef MUSTER_LIB_CHECKS_STEP_FINDER_H_
#define MUSTER_LIB_CHECKS_STEP_FINDER_H_

#include <optional>
#include <string_view>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/functional/function_ref.h"
#include "lib/base/source.h"
#include "lib/checks/check_context.h"
#include "lib/evaluate/contexts.h"
#include "lib/evaluate/job_scope.h"
#include "lib/expr/evaluate.h"
#include "lib/expr/value.h"
#include "lib/plan/definition.h"
#include "lib/plan/job.h"
#include "lib/plan/plan.h"
#include "lib/steps/workspace.h"
#include "lib/workflow/template.h"
#include "lib/workflow/workflow.h"

namespace muster::checks {

// Returns the condition under which an `if` holds, whatever failed or was cancelled before.
expr::Condition HoldsWithAnyStatus(const std::optional<workflow::Template>& condition,
                                   expr::Scope scope);

// Returns whether the `if` may hold only in a cancelled run, which no plan models.
bool AsksForCancelledRun(const std::optional<workflow::Template>& condition);

// Returns "Linux", "macOS" or "Windows", or an empty string if the job's labels do not tell.
std::string_view SystemOf(const plan::Job& job);

// Returns the `shell` that applies to a step, or null for the runner's default.
const workflow::Template* ShellOf(const WrittenJob& written, const workflow::Step& step);

// Returns where `part` is first written in the step's script.
Location PlaceInScript(std::string_view part, const workflow::Step& step);

// A step with its contexts in one run.
struct ScopedStep {
  ScopedStep(const JobStep& step, const evaluate::JobScope& job_scope, steps::Workspace& workspace);

  // Returns an input's value, or null if it is not given.
  expr::Value Input(std::string_view name) const;

  const JobStep* at;
  expr::Scope scope;
  expr::Condition runs;  // If the job runs and nothing fails.
  bool may_run = true;   // After a failure too.
};

// It is not thread-safe, so each check has its own.
class StepFinder {
 public:
  using Test = bool (*)(const JobStep& step);

  explicit StepFinder(const CheckContext& context, Test wanted = nullptr)
      : context_(context), wanted_(wanted), workspace_(NewWorkspace(context.project)) {}

  // Returns nullopt for a row of the catalog, and for a job that stands for a call.
  std::optional<evaluate::JobScope> ScopeOf(const plan::Plan& plan, const plan::Job& job);

  // Returns the job's wanted steps that may run.
  std::vector<ScopedStep> In(const plan::Plan& plan, const plan::Job& job);

  // Calls `visit` for each such step of every plan.
  void ForEach(
      absl::FunctionRef<void(const plan::Plan&, const plan::Job&, const ScopedStep&)> visit);

  steps::Workspace& workspace() { return workspace_; }

 private:
  const CheckContext& context_;
  Test wanted_;
  steps::Workspace workspace_;
  std::optional<evaluate::ScenarioContexts> contexts_;  // Of the last plan that was asked about.
  absl::flat_hash_map<const plan::Visit*, std::vector<const JobStep*>> wanted_steps_;
};

}  // namespace muster::checks

#endif  // MUSTER_LIB_CHECKS_STEP_FINDER_H_

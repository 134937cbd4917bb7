// What the expressions of a job and its steps see, worked out when a check asks. Plans cannot keep
// this, as they share their jobs between scenarios.

#ifndef MUSTER_LIB_EVALUATE_JOB_SCOPE_H_
#define MUSTER_LIB_EVALUATE_JOB_SCOPE_H_

#include <cstddef>
#include <optional>
#include <string_view>

#include "lib/evaluate/contexts.h"
#include "lib/expr/evaluate.h"
#include "lib/expr/value.h"
#include "lib/plan/definition.h"
#include "lib/plan/job.h"
#include "lib/steps/workspace.h"
#include "lib/workflow/template.h"
#include "lib/workflow/workflow.h"

namespace muster::evaluate {

class JobScope {
 public:
  // The job in any run. All that its file does not say is unknown.
  JobScope(const workflow::Workflow& workflow, const workflow::JobSpec& job);

  // A job of a plan, with its scenario, its row, and the inputs that its callers pass. `root` is
  // the workflow of its run. Nothing for a job that stands for a workflow which was not read.
  static std::optional<JobScope> Of(const plan::Job& job, const workflow::Workflow& root,
                                    const ScenarioContexts& contexts);

  // Gives a value to a dotted path, such as "github.event_name".
  void Assume(std::string_view path, const expr::Value& value);

  // Gives `matrix` and `strategy` for a position among the rows of the visit's matrix.
  void AssumeRow(const plan::Visit& visit, size_t row);

  // Lets the job at a position in the workflow end with "failure" or "cancelled". All others
  // succeed, or are skipped for it. The result of one that follows it and asks for the status is
  // unknown.
  void AssumeResult(size_t ended, std::string_view result);

  // Whether its needs and its `if` let it run.
  expr::Condition Runs() const;

  // The job's own contexts, without `env`.
  const expr::Scope& scope() const { return scope_; }

  // With `env` of every level. A variable that an earlier step is seen to set is unknown.
  expr::Scope AtStep(size_t position, steps::Workspace& workspace) const;

 private:
  const workflow::Workflow* workflow_;
  const workflow::JobSpec* job_;
  expr::Scope scope_;
  expr::Condition needs_succeeded_ = true;
  expr::Condition need_failed_ = false;
};

// An unknown if it fails.
expr::Value ValueIn(const expr::Scope& scope, const workflow::Template& part);

// Whether the step's `if` holds in its scope.
expr::Condition StepRuns(const workflow::Step& step, const expr::Scope& scope);

// The `strategy` context of one row.
expr::Value StrategyOf(const plan::Visit& visit, const expr::Value& index,
                       const expr::Value& total);

}  // namespace muster::evaluate

#endif  // MUSTER_LIB_EVALUATE_JOB_SCOPE_H_

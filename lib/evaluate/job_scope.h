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
  // Describes the job in any run. All that its file does not say is unknown.
  JobScope(const workflow::Workflow& workflow, const workflow::JobSpec& job);

  // Describes a job of a plan, with its scenario, its row and the inputs that its callers pass.
  // `root` is the workflow of its run. Returns nullopt if the job calls a workflow that was not
  // read.
  static std::optional<JobScope> Of(const plan::Job& job, const workflow::Workflow& root,
                                    const ScenarioContexts& contexts);

  // Gives a value to a dotted path, such as "github.event_name".
  void Assume(std::string_view path, const expr::Value& value);

  // Gives `matrix` and `strategy` for a position among the rows of the visit's matrix.
  void AssumeRow(const plan::Visit& visit, size_t row);

  // Assumes that the job at position `ended` in the workflow ends with "failure" or "cancelled".
  // All others succeed, or are skipped because of it. A later job whose `if` has a status check
  // function gets an unknown result.
  void AssumeResult(size_t ended, std::string_view result);

  // Returns the condition under which its needs and its `if` let it run.
  expr::Condition Runs() const;

  // Returns the job's own contexts, without `env`.
  const expr::Scope& scope() const { return scope_; }

  // Returns a step's scope, with `env`. A variable that an earlier step may set is unknown.
  expr::Scope AtStep(size_t position, steps::Workspace& workspace) const;

 private:
  const workflow::Workflow* workflow_;
  const workflow::JobSpec* job_;
  expr::Scope scope_;
  expr::Condition needs_succeeded_ = true;
  expr::Condition need_failed_ = false;
};

// Evaluates `part`, and returns an unknown if that fails.
expr::Value ValueIn(const expr::Scope& scope, const workflow::Template& part);

// Returns the condition under which the step's `if` holds.
expr::Condition StepRuns(const workflow::Step& step, const expr::Scope& scope);

// Returns the `strategy` context of one row.
expr::Value StrategyOf(const plan::Visit& visit, const expr::Value& index,
                       const expr::Value& total);

}  // namespace muster::evaluate

#endif  // MUSTER_LIB_EVALUATE_JOB_SCOPE_H_

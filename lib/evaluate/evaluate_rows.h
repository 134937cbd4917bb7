// Evaluates all matrix rows of a job, and all jobs of a called workflow.

#ifndef MUSTER_LIB_EVALUATE_EVALUATE_ROWS_H_
#define MUSTER_LIB_EVALUATE_EVALUATE_ROWS_H_

#include <string>
#include <utility>
#include <vector>

#include "lib/evaluate/outcome.h"
#include "lib/evaluate/run_state.h"
#include "lib/expr/evaluate.h"
#include "lib/expr/value.h"
#include "lib/plan/definition.h"
#include "lib/plan/job.h"
#include "lib/workflow/workflow.h"

namespace muster::evaluate {

// How all the jobs of a called workflow end.
struct CalleeResult {
  expr::Condition any_ran = false;
  expr::Condition any_failed = false;
  expr::Value jobs;  // The `jobs` context, if the workflow has outputs.
  std::vector<std::pair<std::string, plan::Reason>> reasons;  // For its jobs' outputs.
};

// Appends the jobs of a called workflow to `jobs`, in the order they are written.
CalleeResult EvaluateCallee(const workflow::Workflow& callee, const plan::Job& caller,
                            expr::Scope scope, RunState& state, plan::SharedJobs& jobs);

// Expands the matrix of a job that is not skipped, and appends what each row runs to `jobs`.
// `instance` is the job so far, and `scope` gets `strategy` and `matrix`. The result assumes that
// the job is reached.
JobResult EvaluateRows(const workflow::Workflow& workflow, const workflow::JobSpec& job,
                       plan::Job&& instance, expr::Scope& scope, RunState& state,
                       plan::SharedJobs& jobs);

}  // namespace muster::evaluate

#endif  // MUSTER_LIB_EVALUATE_EVALUATE_ROWS_H_

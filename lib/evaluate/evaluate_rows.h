#ifndef MUSTER_LIB_EVALUATE_EVALUATE_ROWS_H_
#define MUSTER_LIB_EVALUATE_EVALUATE_ROWS_H_

#include "lib/evaluate/outcome.h"
#include "lib/evaluate/run_state.h"
#include "lib/expr/evaluate.h"
#include "lib/plan/job.h"
#include "lib/workflow/workflow.h"

namespace muster::evaluate {

// Expands the matrix of a job that is not skipped, and appends what each row runs to `jobs`.
// `instance` is the job so far, and `scope` gets `strategy` and `matrix`. The ending holds given
// that the job is reached.
Ending EvaluateRows(const workflow::Workflow& workflow, const workflow::JobSpec& job,
                    plan::Job&& instance, expr::Scope& scope, RunState& state,
                    plan::SharedJobs& jobs);

}  // namespace muster::evaluate

#endif  // MUSTER_LIB_EVALUATE_EVALUATE_ROWS_H_

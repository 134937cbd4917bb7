#ifndef MUSTER_LIB_ACTIONS_EVALUATE_ROWS_H_
#define MUSTER_LIB_ACTIONS_EVALUATE_ROWS_H_

#include "lib/actions/needs.h"
#include "lib/actions/run_state.h"
#include "lib/actions/workflow.h"
#include "lib/expr/evaluate.h"
#include "lib/plan/job.h"

namespace muster::actions {

// Expands the matrix of a job that is not skipped, and appends what each row runs to `jobs`.
// `instance` is the job so far. The ending holds given that the job is reached.
Ending EvaluateRows(const Workflow& workflow, const Job& job, const plan::Job& instance,
                    const expr::Scope& scope, RunState& state, plan::SharedJobs& jobs);

}  // namespace muster::actions

#endif  // MUSTER_LIB_ACTIONS_EVALUATE_ROWS_H_

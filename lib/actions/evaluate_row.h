#ifndef MUSTER_LIB_ACTIONS_EVALUATE_ROW_H_
#define MUSTER_LIB_ACTIONS_EVALUATE_ROW_H_

#include "lib/actions/matrix.h"
#include "lib/actions/needs.h"
#include "lib/actions/run_state.h"
#include "lib/actions/workflow.h"
#include "lib/expr/evaluate.h"
#include "lib/plan/job.h"

namespace muster::actions {

// Appends what one row of a job runs: the job itself, or the jobs of the workflow that it calls.
Ending EvaluateRow(const Workflow& workflow, const Job& job, const MatrixRow& row,
                   plan::Job instance, const expr::Scope& scope, RunState& state,
                   plan::SharedJobs& jobs);

// Adds this level's part to the check name.
void AppendName(const Job& job, const MatrixRow& row, const expr::Scope& scope, RunState& state,
                plan::Job& instance);

// Sets the status of a finished job, and what it depends on.
void Conclude(plan::Job& job);

}  // namespace muster::actions

#endif  // MUSTER_LIB_ACTIONS_EVALUATE_ROW_H_

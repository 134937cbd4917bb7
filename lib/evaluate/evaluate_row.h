// Evaluates one matrix row of a job: its name, its runner, its outputs and what it calls.

#ifndef MUSTER_LIB_EVALUATE_EVALUATE_ROW_H_
#define MUSTER_LIB_EVALUATE_EVALUATE_ROW_H_

#include "lib/evaluate/outcome.h"
#include "lib/evaluate/run_state.h"
#include "lib/expr/evaluate.h"
#include "lib/plan/definition.h"
#include "lib/plan/job.h"
#include "lib/workflow/workflow.h"

namespace muster::evaluate {

// Appends what one row of a job runs: the job itself, or the jobs of the workflow that it calls.
JobResult EvaluateRow(const workflow::Workflow& workflow, const workflow::JobSpec& job,
                      const plan::MatrixRow& row, plan::Job&& instance, const expr::Scope& scope,
                      RunState& state, plan::SharedJobs& jobs);

// Adds this level's part to the check name.
void AppendName(const workflow::JobSpec& job, const plan::MatrixRow& row, const expr::Scope& scope,
                RunState& state, plan::Job& instance);

// Sets the status of a job that is not skipped.
void Conclude(plan::Job& job);

}  // namespace muster::evaluate

#endif  // MUSTER_LIB_EVALUATE_EVALUATE_ROW_H_

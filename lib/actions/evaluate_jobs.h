#ifndef MUSTER_LIB_ACTIONS_EVALUATE_JOBS_H_
#define MUSTER_LIB_ACTIONS_EVALUATE_JOBS_H_

#include "lib/actions/run_state.h"
#include "lib/actions/workflow.h"
#include "lib/expr/condition.h"
#include "lib/expr/value.h"
#include "lib/plan/job.h"

namespace muster::actions {

// How all the jobs of a workflow end.
struct WorkflowEnding {
  expr::Condition any_ran = false;
  expr::Condition any_failed = false;
  expr::Value jobs;  // The `jobs` context, if the workflow has outputs.
};

// Decides which jobs of a workflow run, in the order of `needs`, and appends them to `jobs` in the
// order they are written. Each starts as a copy of `caller`, which holds what the calls above give.
WorkflowEnding EvaluateJobs(const Workflow& workflow, const plan::Job& caller,
                            const expr::Value& inputs, RunState& state, plan::SharedJobs& jobs);

}  // namespace muster::actions

#endif  // MUSTER_LIB_ACTIONS_EVALUATE_JOBS_H_

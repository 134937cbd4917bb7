#ifndef MUSTER_LIB_EVALUATE_EVALUATE_CALLEE_H_
#define MUSTER_LIB_EVALUATE_EVALUATE_CALLEE_H_

#include <string>
#include <utility>
#include <vector>

#include "lib/evaluate/run_state.h"
#include "lib/expr/evaluate.h"
#include "lib/expr/value.h"
#include "lib/plan/job.h"
#include "lib/plan/reason.h"
#include "lib/workflow/workflow.h"

namespace muster::evaluate {

// How all the jobs of a called workflow end.
struct CalleeEnding {
  expr::Condition any_ran = false;
  expr::Condition any_failed = false;
  expr::Value jobs;  // The `jobs` context, if the workflow has outputs.
  std::vector<std::pair<std::string, plan::Reason>> reasons;  // For its jobs' outputs.
};

// Appends the jobs of a called workflow to `jobs`, in the order they are written.
CalleeEnding EvaluateCallee(const workflow::Workflow& callee, const plan::Job& caller,
                            expr::Scope scope, RunState& state, plan::SharedJobs& jobs);

}  // namespace muster::evaluate

#endif  // MUSTER_LIB_EVALUATE_EVALUATE_CALLEE_H_

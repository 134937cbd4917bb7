#ifndef MUSTER_LIB_EVALUATE_OUTCOME_H_
#define MUSTER_LIB_EVALUATE_OUTCOME_H_

#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "lib/base/diagnostics.h"
#include "lib/expr/source.h"
#include "lib/expr/value.h"
#include "lib/plan/definition.h"
#include "lib/plan/job.h"
#include "lib/plan/reason.h"

namespace muster::evaluate {

// How a job ends, as the jobs after it see that.
struct Ending {
  expr::Condition ran = false;
  expr::Condition failed = false;
  std::optional<expr::Value> assumed_result;
  expr::Object outputs;
  std::vector<std::pair<std::string, plan::Reason>> reasons;  // For outputs, by their names.
  // success() and failure() look at all ancestors, not only at direct needs.
  expr::Condition all_succeeded = false;
  expr::Condition any_failed = false;
};

// All that one job of a workflow comes to, with its rows and what they call.
struct Outcome {
  plan::SharedJobs jobs;
  std::vector<std::shared_ptr<const plan::Visit>> visits;
  std::vector<Diagnostic> problems;
  expr::Sources assumed;  // What the outputs that were assumed would have rested on.
  Ending ending;
  int admitted = 0;  // Rows and calls, toward the limit of a run.
};

}  // namespace muster::evaluate

#endif  // MUSTER_LIB_EVALUATE_OUTCOME_H_

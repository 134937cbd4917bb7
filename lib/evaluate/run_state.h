#ifndef MUSTER_LIB_EVALUATE_RUN_STATE_H_
#define MUSTER_LIB_EVALUATE_RUN_STATE_H_

#include <memory>
#include <optional>
#include <utility>
#include <vector>

#include "absl/status/status.h"
#include "lib/base/source.h"
#include "lib/evaluate/knowledge.h"
#include "lib/evaluate/memo.h"
#include "lib/evaluate/outcome.h"
#include "lib/expr/evaluate.h"
#include "lib/expr/value.h"
#include "lib/plan/definition.h"
#include "lib/plan/job.h"
#include "lib/plan/limits.h"
#include "lib/steps/workspace.h"
#include "lib/workflow/template.h"
#include "lib/workflow/workflow.h"

namespace muster::evaluate {

// What all parts of one run's evaluation share.
struct RunState {
  // Records the failure of something that is reached when `reached` holds. True if it is an error.
  bool Report(const absl::Status& failure, const Location& blame, const expr::Condition& reached);

  // The value, or else an unknown once the failure has been reported.
  expr::Value Evaluate(const workflow::Template& part, const expr::Scope& scope,
                       const expr::Condition& reached);

  // Null if there is none.
  std::shared_ptr<const plan::Concurrency> Evaluate(
      const std::optional<workflow::Concurrency>& concurrency, const expr::Scope& scope,
      const expr::Condition& reached);

  plan::SharedJob Keep(plan::Job&& finished) { return store.emplace_back(std::move(finished)); }

  // Counts a row or a call toward the run's limit. False once that is passed.
  bool Admit() { return ++pending.admitted <= plan::kMaxJobsPerRun; }

  ReadTracker& tracker;
  Knowledge& knowledge;
  steps::Workspace& workspace;
  WantedOutputs& wanted_outputs;
  plan::JobStore& store;
  bool explain = false;

  Outcome pending;  // The visits and problems so far, of one of the run's own jobs.
  std::vector<plan::Job> absent;
  // While this is above zero, excluded rows are being explained, and their failures do not count.
  int in_absent_rows = 0;
};

// Stands for a value whose evaluation failed.
expr::Value FailedValue(const absl::Status& failure, const Location& blame);

}  // namespace muster::evaluate

#endif  // MUSTER_LIB_EVALUATE_RUN_STATE_H_

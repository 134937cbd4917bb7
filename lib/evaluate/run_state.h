// The state that all parts of one run's evaluation share.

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

struct RunState {
  // Records a failure that occurs when `reached` holds. Returns false unless it is an error.
  bool Report(const absl::Status& failure, const Location& blame, const expr::Condition& reached);

  // Returns the value. If evaluation fails, it reports that and returns an unknown.
  expr::Value Evaluate(const workflow::Template& part, const expr::Scope& scope,
                       const expr::Condition& reached);

  // Returns null if there is no `concurrency`.
  std::shared_ptr<const plan::Concurrency> Evaluate(
      const std::optional<workflow::Concurrency>& concurrency, const expr::Scope& scope,
      const expr::Condition& reached);

  plan::SharedJob Keep(plan::Job&& finished) { return store.emplace_back(std::move(finished)); }

  // Counts a row or a call toward the run's limit. Returns false once the limit is exceeded.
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

// Returns an unknown that stands for a value whose evaluation failed.
expr::Value FailedValue(const absl::Status& failure, const Location& blame);

}  // namespace muster::evaluate

#endif  // MUSTER_LIB_EVALUATE_RUN_STATE_H_

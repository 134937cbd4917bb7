// The library call behind `edit`: finds the smallest edit that does what was asked, and nothing
// else.

#ifndef MUSTER_LIB_API_EDIT_TOOL_H_
#define MUSTER_LIB_API_EDIT_TOOL_H_

#include <memory>

#include "absl/status/statusor.h"
#include "lib/api/cost_tool.h"
#include "lib/api/diff_tool.h"
#include "lib/api/inputs.h"
#include "lib/api/trial_edit.h"
#include "lib/edit/request.h"
#include "lib/edit/target.h"
#include "lib/host/snapshot.h"

namespace muster::api {

struct EditOptions {
  edit::Request request;
  TrialOptions trial;
  HistoryOptions history;
};

struct EditResult {
  std::unique_ptr<DiffResult>
      unchanged;  // It has the project and the plans that `target` points into.
  edit::Target target;
  TriedEdit edit;                     // It has no changes if the job is as asked already.
  std::unique_ptr<CostResult> costs;  // Null without a history.
};

// It writes nothing. An edit that cannot be made exactly is FailedPrecondition.
absl::StatusOr<EditResult> Edit(const Snapshot& snapshot, const EditOptions& options, Log& log);

}  // namespace muster::api

#endif  // MUSTER_LIB_API_EDIT_TOOL_H_

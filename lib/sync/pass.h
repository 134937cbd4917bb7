#ifndef MUSTER_LIB_SYNC_PASS_H_
#define MUSTER_LIB_SYNC_PASS_H_

#include <optional>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "lib/history/records.h"
#include "lib/sync/context.h"
#include "lib/sync/run_lister.h"

// A pass lists the runs that may be new or changed since the one before. It can take several syncs.
namespace muster::sync {

// Sets `context.since`. The history grows to reach back that far, and never shrinks.
absl::Status ReachBack(Context& context, RunLister& lister, std::optional<history::Time> since);

// Returns the time from which runs may have changed. A quick pass does not list all of them.
absl::StatusOr<history::Time> StartPass(const Context& context, RunLister& lister);

}  // namespace muster::sync

#endif  // MUSTER_LIB_SYNC_PASS_H_

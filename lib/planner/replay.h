// Plans a scenario with the files that each recent commit changed, and counts the jobs that run.

#ifndef MUSTER_LIB_PLANNER_REPLAY_H_
#define MUSTER_LIB_PLANNER_REPLAY_H_

#include <span>
#include <vector>

#include "absl/status/statusor.h"
#include "lib/base/changes.h"
#include "lib/host/snapshot.h"
#include "lib/plan/replay.h"
#include "lib/plan/scenario.h"
#include "lib/planner/project.h"

namespace muster::planner {

// Returns the files that each of the snapshot's last commits changed. Fails if there are none.
absl::StatusOr<std::vector<SharedChanges>> RecentChanges(const Snapshot& snapshot, int most);

absl::StatusOr<plan::Replay> ReplayChanges(const Project& project, const plan::Scenario& scenario,
                                           std::span<const SharedChanges> changes);

}  // namespace muster::planner

#endif  // MUSTER_LIB_PLANNER_REPLAY_H_

// Downloads a repository's runs and jobs from GitHub into a history file, for `history sync`.

#ifndef MUSTER_LIB_SYNC_SYNC_H_
#define MUSTER_LIB_SYNC_SYNC_H_

#include <optional>
#include <string>

#include "absl/status/statusor.h"
#include "absl/time/civil_time.h"
#include "lib/history/store.h"
#include "lib/sync/client.h"

namespace muster::sync {

struct Request {
  std::string repository;  // OWNER/NAME
  Access access;
  // By default a sync goes as far back as any before it, and the first one fetches everything.
  std::optional<absl::CivilDay> since;
  int list_depth = 40'000;  // GitHub refuses a page beyond so many runs.
};

struct Progress {
  int requests = 0;
  std::string stopped_by;  // Empty if the sync did all its work.

  // What a finished sync has still not checked. If none of these is set, the store is up to date.
  std::optional<absl::CivilDay> runs_before;
  std::optional<absl::CivilDay> reruns_before;
  std::optional<absl::CivilDay> searched_before;  // Those runs came from a list that can be stale.
  bool lacks_reasons = false;                     // For cancelled jobs.
};

// Brings a store up to date, the newest runs first. However it stops, the next call continues from
// there.
absl::StatusOr<Progress> Sync(const Request& request, history::Store& store,
                              ClockAndConsole& clock);

}  // namespace muster::sync

#endif  // MUSTER_LIB_SYNC_SYNC_H_

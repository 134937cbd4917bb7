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
  // Default: as far back as any sync before, or at first all there is.
  std::optional<absl::CivilDay> since;
};

struct Progress {
  int requests = 0;
  std::string stopped_by;  // Empty if the store is up to date.
};

// Brings a store up to date, the newest runs first. Whatever ends it, the next call goes on from
// there.
absl::StatusOr<Progress> Sync(const Request& request, history::Store& store,
                              Surroundings& surroundings);

}  // namespace muster::sync

#endif  // MUSTER_LIB_SYNC_SYNC_H_

#ifndef MUSTER_LIB_SYNC_CONTEXT_H_
#define MUSTER_LIB_SYNC_CONTEXT_H_

#include <cstdint>
#include <set>
#include <string>
#include <string_view>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "lib/history/database.h"
#include "lib/history/records.h"
#include "lib/history/store.h"
#include "lib/sync/client.h"

namespace muster::sync {

// What the parts of one sync share.
struct Context {
  history::Database& database() const { return store.database(); }

  // What syncs keep in the history file. One that was never set is zero.
  absl::StatusOr<int64_t> State(std::string_view name) const;
  absl::Status SetState(std::string_view name, history::Database::Cell value) const;

  // Warns that a run or job is left out, and remembers that.
  void Miss(std::string_view kind, int64_t id, const absl::Status& cause);

  history::Store& store;
  Client& client;
  Surroundings& surroundings;
  history::Time since = 0;       // Work on older runs is left to a later sync.
  std::set<std::string> missed;  // Such as "run 12".
};

}  // namespace muster::sync

#endif  // MUSTER_LIB_SYNC_CONTEXT_H_

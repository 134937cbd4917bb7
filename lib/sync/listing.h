// The state that the parts of a sync share, pages of API records, and the checks that a history
// file follows one repository. That repository is known by its id, because names change hands.

#ifndef MUSTER_LIB_SYNC_LISTING_H_
#define MUSTER_LIB_SYNC_LISTING_H_

#include <cstdint>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "lib/history/database.h"
#include "lib/history/records.h"
#include "lib/history/store.h"
#include "lib/sync/client.h"

namespace muster::sync {

struct Context {
  history::Database& database() const { return store.database(); }

  // These read and write values that are kept between syncs. One that was never set is zero.
  absl::StatusOr<int64_t> State(std::string_view name) const;
  absl::Status SetState(std::string_view name, history::Database::Cell value) const;

  // Warns that a run or job is left out, and remembers that.
  void Miss(std::string_view kind, int64_t id, const absl::Status& cause);

  history::Store& store;
  Client& client;
  ClockAndConsole& clock;
  history::Time since = 0;       // Work on older runs is left to a later sync.
  std::set<std::string> missed;  // Such as "run 12".
};

// A page of runs or jobs, split into records. They are not parsed yet, so that an error in one does
// not spoil the others.
struct Listing {
  static absl::StatusOr<Listing> Of(std::string_view page, std::string_view key);

  std::vector<std::string> records;
};

// Returns whether the text is a closed JSON object or array, without checking its contents.
bool IsWholeJson(std::string_view text);

// Returns the number at a JSON pointer such as /repository/id, or zero.
int64_t NumberAt(std::string_view json, std::string_view pointer);

// Fails unless `name` is a current or former name of the file's repository, or it has none yet. It
// may ask GitHub, and it stores the name.
absl::Status CheckName(const Context& context, const std::string& name);

// Fails if the runs belong to another repository. The first runs decide which the file follows.
absl::Status CheckOwner(const Context& context, const Listing& runs);

}  // namespace muster::sync

#endif  // MUSTER_LIB_SYNC_LISTING_H_

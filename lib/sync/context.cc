#include "lib/sync/context.h"

#include <cstdint>
#include <string>
#include <string_view>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "absl/strings/str_cat.h"
#include "lib/history/database.h"

namespace muster::sync {

absl::StatusOr<int64_t> Context::State(std::string_view name) const {
  return database().Number("SELECT value FROM sync_state WHERE name = ?", {name});
}

absl::Status Context::SetState(std::string_view name, history::Database::Cell value) const {
  return database().Run("INSERT OR REPLACE INTO sync_state VALUES (?, ?)", {name, value});
}

void Context::Miss(std::string_view kind, int64_t id, const absl::Status& cause) {
  const std::string what = id == 0 ? absl::StrCat("a ", kind) : absl::StrCat(kind, " ", id);
  if (missed.insert(what).second)
    surroundings.Say(absl::StrCat("warning: could not read ", what, ": ", cause.message()));
}

}  // namespace muster::sync

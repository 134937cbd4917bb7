#include "lib/sync/identity.h"

#include <cstdint>
#include <string>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "lib/base/status_macros.h"
#include "lib/history/database.h"
#include "lib/sync/client.h"
#include "lib/sync/context.h"
#include "lib/sync/listing.h"

namespace muster::sync {
namespace {

// Zero if there is no such repository.
absl::StatusOr<int64_t> AskForId(Client& client, const std::string& name) {
  const absl::StatusOr<Page> page = client.Get(client.UrlOf(name));
  if (absl::IsNotFound(page.status())) return 0;
  RETURN_IF_ERROR(page.status());
  return NumberAt(page->body, "/id");
}

absl::Status CheckRenamed(const Context& context, const std::string& former,
                          const std::string& name) {
  ASSIGN_OR_RETURN(int64_t followed, context.State("repository_id"));
  if (followed == 0) {
    ASSIGN_OR_RETURN(followed, AskForId(context.client, former));
  }
  ASSIGN_OR_RETURN(const int64_t named, AskForId(context.client, name));
  if (named != 0 && named == followed) return absl::OkStatus();
  return absl::FailedPreconditionError(
      absl::StrCat(context.database().path(), " holds the history of ", former, ", not of ", name));
}

}  // namespace

absl::Status CheckName(const Context& context, const std::string& name) {
  history::Database& database = context.database();
  std::string former;
  RETURN_IF_ERROR(database.Query("SELECT value FROM sync_state WHERE name = 'repository'", {},
                                 [&](const history::Database::Row& row) {
                                   former = row.Text(0);
                                   return absl::OkStatus();
                                 }));
  if (absl::EqualsIgnoreCase(former, name)) return absl::OkStatus();
  ASSIGN_OR_RETURN(const int64_t has_synced_runs, database.Number(R"(
      SELECT EXISTS (SELECT * FROM sync_state WHERE name = 'repository_id')
          OR EXISTS (SELECT * FROM sync_pages WHERE total > 0))"));
  // Until a run has come, a mistyped name can still be put right.
  RETURN_IF_ERROR(has_synced_runs != 0
                      ? CheckRenamed(context, former, name)
                      : database.Script("DELETE FROM sync_queue; DELETE FROM sync_state"));
  return context.SetState("repository", name);
}

absl::Status CheckOwner(const Context& context, const Listing& runs) {
  if (runs.records.empty()) return absl::OkStatus();
  ASSIGN_OR_RETURN(const int64_t followed, context.State("repository_id"));
  int64_t owner = 0;
  for (const std::string& run : runs.records) {
    const int64_t id = NumberAt(run, "/repository/id");
    if (id == 0) continue;
    if (id == followed) return absl::OkStatus();
    owner = id;
  }
  if (followed == 0) return context.SetState("repository_id", owner);
  if (owner == 0) return absl::OkStatus();
  return absl::FailedPreconditionError(
      context.database().path() +
      " holds the history of another repository that had this name; give that one's new name, or "
      "another --db");
}

}  // namespace muster::sync

#include "lib/sync/listing.h"

#include <cstdint>
#include <string>
#include <string_view>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "lib/base/status_macros.h"
#include "lib/history/database.h"
#include "lib/sync/client.h"
#include "simdjson.h"

namespace muster::sync {

using simdjson::SUCCESS;

absl::StatusOr<int64_t> Context::State(std::string_view name) const {
  return database().Number("SELECT value FROM sync_state WHERE name = ?", {name});
}

absl::Status Context::SetState(std::string_view name, history::Database::Cell value) const {
  return database().Run("INSERT OR REPLACE INTO sync_state VALUES (?, ?)", {name, value});
}

void Context::Miss(std::string_view kind, int64_t id, const absl::Status& cause) {
  const std::string what = id == 0 ? absl::StrCat("a ", kind) : absl::StrCat(kind, " ", id);
  if (missed.insert(what).second)
    clock.Say(absl::StrCat("warning: could not read ", what, ": ", cause.message()));
}

absl::StatusOr<Listing> Listing::Of(std::string_view page, std::string_view key) {
  const auto malformed = [&] {
    return absl::FailedPreconditionError(absl::StrCat("the response has no list of `", key, "`"));
  };
  const simdjson::padded_string padded(page);
  simdjson::ondemand::parser parser;
  auto document = parser.iterate(padded);
  simdjson::ondemand::array records;
  if (document[key].get(records) != SUCCESS) return malformed();
  Listing listing;
  for (auto record : records) {
    std::string_view text;
    if (record.raw_json().get(text) != SUCCESS) return malformed();
    listing.records.emplace_back(text);
  }
  return listing;
}

bool IsWholeJson(std::string_view text) {
  const simdjson::padded_string padded(text);
  simdjson::ondemand::parser parser;
  simdjson::ondemand::document document;
  bool is_scalar = true;
  return parser.iterate(padded).get(document) == SUCCESS &&
         document.is_scalar().get(is_scalar) == SUCCESS && !is_scalar &&
         document.raw_json().error() == SUCCESS;
}

int64_t NumberAt(std::string_view json, std::string_view pointer) {
  const simdjson::padded_string padded(json);
  simdjson::ondemand::parser parser;
  auto document = parser.iterate(padded);
  int64_t number = 0;
  return document.at_pointer(pointer).get(number) == SUCCESS ? number : 0;
}

namespace {

// Returns the repository's id, or zero if there is no such repository.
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
  // Until a run has been stored, a mistyped name can still be corrected.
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

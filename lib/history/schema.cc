#include "lib/history/schema.h"

#include <array>
#include <cstdint>
#include <span>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "absl/strings/str_cat.h"
#include "lib/base/status_macros.h"
#include "lib/history/database.h"

namespace muster::history {
namespace {

constexpr int kApplicationId = 0x4D555354;  // "MUST"

// Each makes the next version from the one before. Times are seconds since 1970, and NULL is what
// no record has said.
constexpr std::array kMigrations = {
    R"(
  CREATE TABLE runs (
    id INTEGER PRIMARY KEY, attempt INTEGER, name TEXT, path TEXT, event TEXT, branch TEXT,
    status TEXT, conclusion TEXT, created INTEGER, updated INTEGER,
    jobs_fetched INTEGER NOT NULL DEFAULT 0);  -- 1 if they are, 2 if that failed, 3 and 4 if they were gone once and twice.
  CREATE TABLE jobs (
    id INTEGER PRIMARY KEY, run_id INTEGER, attempt INTEGER, name TEXT, workflow_name TEXT,
    branch TEXT, status TEXT, conclusion TEXT, created INTEGER, started INTEGER, completed INTEGER,
    labels TEXT, runner_id INTEGER, steps INTEGER, annotations TEXT);
  CREATE INDEX runs_to_fetch ON runs (created) WHERE jobs_fetched = 0;
  CREATE INDEX jobs_to_explain ON jobs (run_id) WHERE conclusion = 'cancelled' AND annotations IS NULL;
  -- Where a sync stands: its settings, and the lists that it has yet to read. Only Muster 0.1 fills sync_pages.
  CREATE TABLE sync_state (name TEXT PRIMARY KEY, value);
  CREATE TABLE sync_queue (url TEXT PRIMARY KEY, first INTEGER, last INTEGER, newest INTEGER, is_first_page INTEGER);
  CREATE TABLE sync_pages (url TEXT PRIMARY KEY, etag TEXT, next TEXT, total INTEGER, oldest INTEGER, newest INTEGER, seen INTEGER);
)",
    R"(
  ALTER TABLE runs ADD COLUMN head_sha TEXT;
  ALTER TABLE runs ADD COLUMN repository TEXT;
  ALTER TABLE runs ADD COLUMN head_repository TEXT;
  ALTER TABLE jobs ADD COLUMN repository TEXT;
)"};
constexpr int64_t kVersion = kMigrations.size();

// Zero for an empty database.
absl::StatusOr<int64_t> VersionToMigrate(Database& database) {
  ASSIGN_OR_RETURN(const int64_t tables, database.Number("SELECT count(*) FROM sqlite_schema"));
  return tables == 0 ? 0 : VersionOf(database);
}

}  // namespace

absl::StatusOr<int64_t> VersionOf(Database& database) {
  ASSIGN_OR_RETURN(const int64_t version, database.Number("PRAGMA user_version"));
  ASSIGN_OR_RETURN(const int64_t application, database.Number("PRAGMA application_id"));
  if (application != kApplicationId || version < 1) {
    return absl::FailedPreconditionError(database.path() +
                                         " is a database, but no history file of Muster's");
  }
  if (version > kVersion) {
    return absl::FailedPreconditionError(
        absl::StrCat(database.path(), " has version ", version,
                     ", from a newer release of Muster; this one reads up to version ", kVersion));
  }
  return version;
}

absl::Status BringUpToDate(Database& database) {
  ASSIGN_OR_RETURN(int64_t version, VersionToMigrate(database));
  if (version == kVersion) return absl::OkStatus();
  return database.Transaction([&]() -> absl::Status {
    // Another process may have got the lock first.
    ASSIGN_OR_RETURN(version, VersionToMigrate(database));
    for (const char* migration : std::span(kMigrations).subspan(version))
      RETURN_IF_ERROR(database.Script(migration));
    return database.Script(absl::StrCat("PRAGMA application_id = ", kApplicationId,
                                        "; PRAGMA user_version = ", kVersion));
  });
}

}  // namespace muster::history

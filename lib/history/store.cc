#include "lib/history/store.h"

#include <array>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <utility>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "absl/strings/str_cat.h"
#include "lib/base/status_macros.h"
#include "lib/base/version.h"
#include "lib/base/wording.h"
#include "lib/history/database.h"
#include "lib/history/records.h"
#include "lib/host/file_io.h"

namespace muster::history {
namespace {

// Returns the file's schema version. Fails for another program's database or a newer version.
absl::StatusOr<int64_t> VersionOf(Database& database);

constexpr int kApplicationId = 0x4D555354;  // "MUST"

// Each script makes the next version from the one before. Times are seconds since 1970, and NULL
// means that no record gave the value.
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

// Returns zero for an empty database.
absl::StatusOr<int64_t> VersionToMigrate(Database& database) {
  ASSIGN_OR_RETURN(const int64_t tables, database.Number("SELECT count(*) FROM sqlite_schema"));
  return tables == 0 ? 0 : VersionOf(database);
}

absl::StatusOr<int64_t> VersionOf(Database& database) {
  ASSIGN_OR_RETURN(const int64_t version, database.Number("PRAGMA user_version"));
  ASSIGN_OR_RETURN(const int64_t application, database.Number("PRAGMA application_id"));
  if (application != kApplicationId || version < 1) {
    return absl::FailedPreconditionError(database.path() +
                                         " is a database, but not a Muster history file");
  }
  if (version > kVersion) {
    return absl::FailedPreconditionError(
        absl::StrCat(database.path(), " has version ", version,
                     ", from a newer release of Muster; this one reads up to version ", kVersion));
  }
  return version;
}

// Creates the tables in an empty database, or migrates older ones, in one transaction.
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

using Cell = Database::Cell;

Cell OrNull(int64_t number) { return number == 0 ? Cell() : Cell(number); }

Cell OrNull(const std::string& text) { return text.empty() ? Cell() : Cell(text); }

template <typename Value>
Cell OrNull(const std::optional<Value>& value) {
  return value ? Cell(*value) : Cell();
}

}  // namespace

bool Store::IsDatabase(const std::string& path) { return FileStartsWith(path, "SQLite format 3"); }

absl::StatusOr<std::unique_ptr<Store>> Store::Open(const std::string& path, bool create) {
  ASSIGN_OR_RETURN(std::unique_ptr<Database> database, Database::Open(path, create));
  RETURN_IF_ERROR(create ? BringUpToDate(*database) : VersionOf(*database).status());
  return std::make_unique<Store>(std::move(database));
}

absl::Status Store::Add(const JobRecord& job) {
  if (!job.finished()) {
    RETURN_IF_ERROR(database_->Run(
        R"(
      UPDATE jobs SET run_id = ifnull(run_id, ?2), attempt = ifnull(attempt, ?3),
        workflow_name = ifnull(workflow_name, ?4), branch = ifnull(branch, ?5),
        created = ifnull(created, ?6), labels = ifnull(labels, ?7),
        repository = ifnull(repository, ?8)
      WHERE id = ?1)",
        {job.id, OrNull(job.run_id), OrNull(job.attempt), OrNull(job.workflow_name),
         OrNull(job.branch), OrNull(job.created), OrNull(job.labels), OrNull(job.repository)}));
  }
  return database_->Run(
      R"(
      INSERT INTO jobs VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8, ?9, ?10, ?11, ?12, ?13, ?14, ?15, ?17)
      ON CONFLICT DO UPDATE SET
        run_id = ifnull(?2, run_id), attempt = ifnull(?3, attempt), name = ?4,
        workflow_name = ifnull(?5, workflow_name), branch = ifnull(?6, branch), status = ?7,
        conclusion = ifnull(?8, conclusion), created = ifnull(?9, created),
        started = ifnull(?10, started), completed = ifnull(?11, completed),
        labels = ifnull(?12, labels), annotations = ifnull(?15, annotations),
        repository = ifnull(?17, repository),
        runner_id = iif(conclusion IS NULL, ?13, ifnull(?13, runner_id)),
        steps = iif(conclusion IS NULL, ?14, ifnull(?14, steps))
      WHERE ?16 OR (conclusion IS NULL AND status IS NOT 'completed'))",
      {job.id, OrNull(job.run_id), OrNull(job.attempt), job.name, OrNull(job.workflow_name),
       OrNull(job.branch), OrNull(job.status), OrNull(job.conclusion), OrNull(job.created),
       OrNull(job.started), OrNull(job.completed), OrNull(job.labels), OrNull(job.runner_id),
       OrNull(job.steps), OrNull(job.annotations), int64_t{job.finished()},
       OrNull(job.repository)});
}

absl::Status Store::Add(const RunRecord& run) {
  return database_->Run(
      R"(
      INSERT INTO runs VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8, ?9, ?10, 0, ?11, ?12, ?13)
      ON CONFLICT DO UPDATE SET
        jobs_fetched = iif(attempt IS ifnull(?2, attempt) AND status IS ?7, jobs_fetched, 0),
        attempt = ifnull(?2, attempt), name = ifnull(?3, name), path = ifnull(?4, path),
        event = ifnull(?5, event), branch = ifnull(?6, branch), status = ?7, conclusion = ?8,
        created = ifnull(?9, created), updated = ifnull(?10, updated), head_sha = ifnull(?11, head_sha),
        repository = ifnull(?12, repository), head_repository = ifnull(?13, head_repository)
      WHERE (ifnull(?2, 0), ?8 IS NOT NULL, ifnull(?10, 0)) >=
            (ifnull(attempt, 0), conclusion IS NOT NULL, ifnull(updated, 0)))",
      {run.id, OrNull(run.attempt), OrNull(run.name), OrNull(run.path), OrNull(run.event),
       OrNull(run.branch), OrNull(run.status), OrNull(run.conclusion), OrNull(run.created),
       OrNull(run.updated), OrNull(run.commit), OrNull(run.repository),
       OrNull(run.head_repository)});
}

absl::Status Store::CopyTo(Sink& sink) {
  // The columns that an older file lacks read as NULL.
  RETURN_IF_ERROR(database_->Query("SELECT * FROM runs", {}, [&](const Database::Row& row) {
    const auto text = [&](int column) { return std::string(row.Text(column)); };
    return sink.Add(RunRecord{row.Number(0), row.Number(1), text(2), text(3), text(4), text(5),
                              text(6), text(7), row.Number(8), row.Number(9), text(11), text(12),
                              text(13)});
  }));
  return database_->Query("SELECT * FROM jobs", {}, [&](const Database::Row& row) {
    const auto text = [&](int column) { return std::string(row.Text(column)); };
    JobRecord job{row.Number(0), row.Number(1), row.Number(2),  text(3),
                  text(4),       text(5),       text(6),        text(7),
                  row.Number(8), row.Number(9), row.Number(10), text(11)};
    if (!row.IsNull(12)) job.runner_id = row.Number(12);
    if (!row.IsNull(13)) job.steps = row.Number(13);
    if (!row.IsNull(14)) job.annotations = text(14);
    job.repository = text(15);
    return sink.Add(job);
  });
}

absl::StatusOr<std::string> Store::Contents() {
  ASSIGN_OR_RETURN(const int64_t runs, database_->Number("SELECT count(*) FROM runs"));
  ASSIGN_OR_RETURN(const int64_t jobs, database_->Number("SELECT count(*) FROM jobs"));
  return absl::StrCat(Count(runs, "run"), " and ", Count(jobs, "job"));
}

}  // namespace muster::history

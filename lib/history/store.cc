#include "lib/history/store.h"

#include <cstdint>
#include <filesystem>
#include <fstream>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <system_error>
#include <utility>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "absl/strings/str_cat.h"
#include "lib/base/status_macros.h"
#include "lib/base/version.h"
#include "lib/base/wording.h"
#include "lib/history/database.h"
#include "lib/history/records.h"

namespace muster::history {
namespace {

using Cell = Database::Cell;

constexpr int kApplicationId = 0x4D555354;  // "MUST"

// Times are seconds since 1970. NULL is what no record has said.
constexpr std::string_view kSchema = R"(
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
)";

Cell Said(int64_t number) { return number == 0 ? Cell() : Cell(number); }

Cell Said(const std::string& text) { return text.empty() ? Cell() : Cell(text); }

template <typename Value>
Cell Said(const std::optional<Value>& value) {
  return value ? Cell(*value) : Cell();
}

absl::Status CreateIfEmpty(Database& database) {
  ASSIGN_OR_RETURN(const int64_t tables, database.Number("SELECT count(*) FROM sqlite_schema"));
  if (tables > 0) return absl::OkStatus();
  return database.Script(absl::StrCat(kSchema, "PRAGMA application_id = ", kApplicationId,
                                      "; PRAGMA user_version = ", Store::kVersion));
}

}  // namespace

bool Store::IsDatabase(const std::string& path) {
  // Looking into a pipe would use it up.
  std::error_code ignored;
  std::string start(15, ' ');
  if (std::filesystem::is_regular_file(path, ignored))
    std::ifstream(path).read(start.data(), std::ssize(start));
  return start == "SQLite format 3";
}

absl::StatusOr<std::unique_ptr<Store>> Store::Open(const std::string& path, bool create) {
  ASSIGN_OR_RETURN(std::unique_ptr<Database> database, Database::Open(path, create));
  ASSIGN_OR_RETURN(int64_t version, database->Number("PRAGMA user_version"));
  if (version == 0 && create)
    RETURN_IF_ERROR(database->Transaction([&] { return CreateIfEmpty(*database); }));
  ASSIGN_OR_RETURN(const int64_t application, database->Number("PRAGMA application_id"));
  if (application != kApplicationId)
    return absl::FailedPreconditionError(path + " is a database, but no history file of Muster's");
  if (version > kVersion) {
    return absl::FailedPreconditionError(
        absl::StrCat(path, " has version ", version,
                     ", from a newer release of Muster; this one reads up to version ", kVersion));
  }
  return std::make_unique<Store>(std::move(database));
}

absl::Status Store::Add(const JobRecord& job) {
  if (!job.finished()) {
    RETURN_IF_ERROR(
        database_->Run(R"(
      UPDATE jobs SET run_id = ifnull(run_id, ?2), attempt = ifnull(attempt, ?3),
        workflow_name = ifnull(workflow_name, ?4), branch = ifnull(branch, ?5),
        created = ifnull(created, ?6), labels = ifnull(labels, ?7)
      WHERE id = ?1)",
                       {job.id, Said(job.run_id), Said(job.attempt), Said(job.workflow_name),
                        Said(job.branch), Said(job.created), Said(job.labels)}));
  }
  return database_->Run(
      R"(
      INSERT INTO jobs VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8, ?9, ?10, ?11, ?12, ?13, ?14, ?15)
      ON CONFLICT DO UPDATE SET
        run_id = ifnull(?2, run_id), attempt = ifnull(?3, attempt), name = ?4,
        workflow_name = ifnull(?5, workflow_name), branch = ifnull(?6, branch), status = ?7,
        conclusion = ifnull(?8, conclusion), created = ifnull(?9, created),
        started = ifnull(?10, started), completed = ifnull(?11, completed),
        labels = ifnull(?12, labels), annotations = ifnull(?15, annotations),
        runner_id = iif(conclusion IS NULL, ?13, ifnull(?13, runner_id)),
        steps = iif(conclusion IS NULL, ?14, ifnull(?14, steps))
      WHERE ?16 OR (conclusion IS NULL AND status IS NOT 'completed'))",
      {job.id, Said(job.run_id), Said(job.attempt), job.name, Said(job.workflow_name),
       Said(job.branch), Said(job.status), Said(job.conclusion), Said(job.created),
       Said(job.started), Said(job.completed), Said(job.labels), Said(job.runner_id),
       Said(job.steps), Said(job.annotations), int64_t{job.finished()}});
}

absl::Status Store::Add(const RunRecord& run) {
  return database_->Run(
      R"(
      INSERT INTO runs VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8, ?9, ?10, 0)
      ON CONFLICT DO UPDATE SET
        jobs_fetched = iif(attempt IS ifnull(?2, attempt) AND status IS ?7, jobs_fetched, 0),
        attempt = ifnull(?2, attempt), name = ifnull(?3, name), path = ifnull(?4, path),
        event = ifnull(?5, event), branch = ifnull(?6, branch), status = ?7, conclusion = ?8,
        created = ifnull(?9, created), updated = ifnull(?10, updated)
      WHERE (ifnull(?2, 0), ?8 IS NOT NULL, ifnull(?10, 0)) >=
            (ifnull(attempt, 0), conclusion IS NOT NULL, ifnull(updated, 0)))",
      {run.id, Said(run.attempt), Said(run.name), Said(run.path), Said(run.event), Said(run.branch),
       Said(run.status), Said(run.conclusion), Said(run.created), Said(run.updated)});
}

absl::Status Store::CopyTo(Sink& sink) {
  RETURN_IF_ERROR(database_->Query("SELECT * FROM runs", {}, [&](const Database::Row& row) {
    const auto text = [&](int column) { return std::string(row.Text(column)); };
    return sink.Add(RunRecord{row.Number(0), row.Number(1), text(2), text(3), text(4), text(5),
                              text(6), text(7), row.Number(8), row.Number(9)});
  }));
  return database_->Query("SELECT * FROM jobs", {}, [&](const Database::Row& row) {
    const auto text = [&](int column) { return std::string(row.Text(column)); };
    JobRecord job{row.Number(0), row.Number(1), row.Number(2),  text(3),
                  text(4),       text(5),       text(6),        text(7),
                  row.Number(8), row.Number(9), row.Number(10), text(11)};
    if (!row.IsNull(12)) job.runner_id = row.Number(12);
    if (!row.IsNull(13)) job.steps = row.Number(13);
    if (!row.IsNull(14)) job.annotations = text(14);
    return sink.Add(job);
  });
}

absl::StatusOr<std::string> Store::Contents() {
  ASSIGN_OR_RETURN(const int64_t runs, database_->Number("SELECT count(*) FROM runs"));
  ASSIGN_OR_RETURN(const int64_t jobs, database_->Number("SELECT count(*) FROM jobs"));
  return absl::StrCat(Count(runs, "run"), " and ", Count(jobs, "job"));
}

}  // namespace muster::history

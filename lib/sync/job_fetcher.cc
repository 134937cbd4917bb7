#include "lib/sync/job_fetcher.h"

#include <array>
#include <cstdint>
#include <set>
#include <string>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "absl/strings/str_cat.h"
#include "lib/base/containers.h"
#include "lib/base/status_macros.h"
#include "lib/history/database.h"
#include "lib/history/exports.h"
#include "lib/history/records.h"
#include "lib/sync/client.h"
#include "lib/sync/listing.h"
#include "nlohmann/json.hpp"

namespace muster::sync {
namespace {

// The values of the column runs.jobs_fetched. 0 means that the jobs have not been requested yet.
enum Fetched : uint8_t { kWhole = 1, kDeferred, kNotFound, kDeleted };

// Returns whether a failure may concern one record, and not the token, the quota or the file.
bool MayConcernOneRecord(const absl::Status& failure) {
  return absl::IsNotFound(failure) || absl::IsFailedPrecondition(failure) ||
         absl::IsUnavailable(failure) || absl::IsPermissionDenied(failure);
}

std::string MessagesIn(const std::string& annotations) {
  std::string messages;
  for (const nlohmann::json& note :
       nlohmann::json::parse(annotations, nullptr, /*allow_exceptions=*/false)) {
    if (note.contains("message") && note["message"].is_string())
      absl::StrAppend(&messages, note["message"].get<std::string>(), "\n");
  }
  return messages;
}

absl::StatusOr<std::vector<int64_t>> Untried(const Context& context, const char* sql,
                                             const std::set<int64_t>& tried) {
  std::vector<int64_t> ids;
  RETURN_IF_ERROR(
      context.database().Query(sql, {context.since}, [&](const history::Database::Row& row) {
        if (!tried.contains(row.Number(0))) ids.push_back(row.Number(0));
        return absl::OkStatus();
      }));
  return ids;
}

}  // namespace

// Two failures in a row count as an outage.
absl::Status JobFetcher::Tolerate(const absl::Status& failure) {
  const bool may_be_outage = absl::IsUnavailable(failure) || absl::IsPermissionDenied(failure);
  return may_be_outage && ++failures_in_a_row_ > 1 ? failure : absl::OkStatus();
}

// The jobs of a run that was skipped or never started took no time, and are not worth a request.
absl::StatusOr<int64_t> JobFetcher::NextRun() {
  return context_.database().Number(R"(
      SELECT id FROM runs WHERE jobs_fetched = 0 AND ifnull(created, ?1) >= ?1
        AND (attempt > 1 OR ifnull(conclusion, '') NOT IN ('skipped', 'startup_failure'))
      ORDER BY created DESC LIMIT 1)",
                                    {context_.since});
}

absl::StatusOr<bool> JobFetcher::StoreJobs(int64_t run) {
  bool whole = true;
  std::string url = absl::StrCat(context_.client.repository_url(), "/actions/runs/", run,
                                 "/jobs?filter=all&per_page=100");
  while (!url.empty()) {
    ASSIGN_OR_RETURN(const Page page, context_.client.Get(url));
    failures_in_a_row_ = 0;
    ASSIGN_OR_RETURN(const Listing listing, Listing::Of(page.body, "jobs"));
    RETURN_IF_ERROR(context_.database().Transaction([&]() -> absl::Status {
      for (const std::string& record : listing.records) {
        absl::Status status = history::ReadRecord(record, context_.store);
        if (status.ok()) continue;
        if (!absl::IsInvalidArgument(status)) return status;
        context_.Miss("job", NumberAt(record, "/id"), status);
        whole = false;
      }
      return absl::OkStatus();
    }));
    url = page.next;
  }
  return whole;
}

absl::Status JobFetcher::FetchJobs(int64_t run) {
  history::Database& database = context_.database();
  tried_runs_.insert(run);
  const absl::StatusOr<bool> whole = StoreJobs(run);
  if (!whole.ok() && !MayConcernOneRecord(whole.status())) return whole.status();
  Fetched fetched = whole.value_or(false) ? kWhole : kDeferred;
  if (absl::IsNotFound(whole.status())) {
    // It was most likely deleted, so it gets only one more try.
    ASSIGN_OR_RETURN(const int64_t before,
                     database.Number("SELECT jobs_fetched FROM runs WHERE id = ?", {run}));
    fetched = before == kNotFound ? kDeleted : kNotFound;
  }
  RETURN_IF_ERROR(
      database.Run("UPDATE runs SET jobs_fetched = ? WHERE id = ?", {int64_t{fetched}, run}));
  RETURN_IF_ERROR(Tolerate(whole.status()));
  if (!whole.ok() && fetched != kDeleted) context_.Miss("the jobs of run", run, whole.status());
  return absl::OkStatus();
}

// The longest job comes first: it most likely timed out, and so needs a request of its own.
absl::StatusOr<int64_t> JobFetcher::NextToExplain() {
  if (!may_read_checks_) return 0;
  return context_.database().Number(R"(
      SELECT jobs.id FROM jobs JOIN runs ON runs.id = run_id
      WHERE jobs.conclusion = 'cancelled' AND annotations IS NULL AND jobs_fetched IN (1, 2)
        AND (runner_id IS NOT 0 OR steps > 0) AND completed > started
        AND NOT EXISTS (SELECT * FROM sync_state WHERE name = 'put off ' || jobs.id)
      ORDER BY completed - started DESC LIMIT 1)");
}

absl::Status JobFetcher::Explain(int64_t job) {
  if (!may_read_checks_) return absl::OkStatus();
  tried_jobs_.insert(job);
  absl::StatusOr<Page> page = context_.client.Get(absl::StrCat(
      context_.client.repository_url(), "/check-runs/", job, "/annotations?per_page=100"));
  if (absl::IsPermissionDenied(page.status())) {
    context_.clock.Say(
        "warning: the token lacks `checks: read`, so the reasons for cancelled jobs are not "
        "fetched");
    may_read_checks_ = false;
    return absl::OkStatus();
  }
  if (absl::IsNotFound(page.status())) page = Page{.body = "[]"};
  if (!page.ok()) {
    if (!MayConcernOneRecord(page.status())) return page.status();
    RETURN_IF_ERROR(context_.SetState(absl::StrCat("put off ", job), job));
    RETURN_IF_ERROR(Tolerate(page.status()));
    context_.Miss("the annotations of job", job, page.status());
    return absl::OkStatus();
  }
  failures_in_a_row_ = 0;
  const std::string messages = MessagesIn(page->body);
  // One cancellation can end hundreds of jobs, and a request for each would use up the quota.
  const bool hits_many = Contains(
      std::array{history::Cause::kSuperseded, history::Cause::kManual, history::Cause::kFailFast},
      history::CauseIn(messages));
  return context_.database().Run(R"(
      UPDATE jobs SET annotations = ?2 FROM (SELECT run_id, attempt, completed FROM jobs WHERE id = ?1) AS asked
      WHERE jobs.conclusion = 'cancelled' AND jobs.annotations IS NULL AND jobs.run_id = asked.run_id
        AND (id = ?1 OR (?3 AND jobs.attempt IS asked.attempt AND abs(jobs.completed - asked.completed) <= 60)))",
                                 {job, messages, int64_t{hits_many}});
}

absl::Status JobFetcher::RetryDeferred() {
  constexpr const char* kRuns =
      "SELECT id FROM runs WHERE jobs_fetched IN (2, 3) AND ifnull(created, ?1) >= ?1";
  constexpr const char* kJobs = R"(
      SELECT id FROM sync_state JOIN jobs ON id = value
      WHERE sync_state.name LIKE 'put off %' AND annotations IS NULL AND completed >= ?)";
  ASSIGN_OR_RETURN(const std::vector<int64_t> runs, Untried(context_, kRuns, tried_runs_));
  ASSIGN_OR_RETURN(const std::vector<int64_t> jobs, Untried(context_, kJobs, tried_jobs_));
  // These have failed before, so several in a row are no sign of an outage.
  for (const int64_t run : runs) {
    failures_in_a_row_ = 0;
    RETURN_IF_ERROR(FetchJobs(run));
  }
  for (const int64_t job : jobs) {
    failures_in_a_row_ = 0;
    RETURN_IF_ERROR(Explain(job));
  }
  return absl::OkStatus();
}

}  // namespace muster::sync

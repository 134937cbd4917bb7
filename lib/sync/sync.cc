#include "lib/sync/sync.h"

#include <algorithm>
#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/strings/strip.h"
#include "lib/base/containers.h"
#include "lib/base/status_macros.h"
#include "lib/base/text_stream.h"
#include "lib/base/wording.h"
#include "lib/history/database.h"
#include "lib/history/exports.h"
#include "lib/history/records.h"
#include "lib/history/store.h"
#include "lib/sync/client.h"
#include "lib/sync/http.h"
#include "lib/sync/run_lister.h"
#include "nlohmann/json.hpp"

namespace muster::sync {
namespace {

using history::Database;
using history::kDay;
using history::Time;

// A run can be re-run for 30 days, and last for 35. It keeps its place in the list meanwhile.
constexpr Time kLookBack = 35 * kDay;
// Windows start on multiples of this, about twelve days, so that their addresses seldom change.
constexpr Time kWindowGrid = Time{1} << 20;
// After this long, new runs matter more than what the last sync left over.
constexpr Time kStale = 3600;

class Syncer {
 public:
  Syncer(const Request& request, history::Store& store, Surroundings& surroundings)
      : request_(request),
        store_(store),
        database_(store.database()),
        surroundings_(surroundings),
        repository_url_(absl::StrCat(absl::StripSuffix(request.access.api_url, "/"), "/repos/",
                                     request.repository)),
        client_(request.access, surroundings),
        lister_(repository_url_ + "/actions/runs", client_, store, surroundings) {}

  int requests() const { return client_.requests(); }

  absl::Status Run() {
    RETURN_IF_ERROR(CheckRepository());
    ASSIGN_OR_RETURN(covered_, State("since"));
    since_ = request_.since ? history::StartOf(*request_.since) : covered_;
    RETURN_IF_ERROR(database_.Run("DELETE FROM sync_queue WHERE newest < ?", {since_}));
    if (since_ > covered_) RETURN_IF_ERROR(SetState("since", since_));
    ASSIGN_OR_RETURN(const Time last_pass, State("last_pass"));
    if (surroundings_.Now() - last_pass < kStale) RETURN_IF_ERROR(Work());
    RETURN_IF_ERROR(database_.Transaction([&] { return StartPass(last_pass); }));
    RETURN_IF_ERROR(Work());
    return RetryPutOff();
  }

  // What could not be fetched this time, or an empty string.
  std::string Shortfall() const {
    if (put_off_.empty()) return "";
    return absl::StrCat(Count(std::ssize(put_off_), "run or job", "runs or jobs"),
                        " could not be fetched (", last_failure_.message(), ")");
  }

 private:
  absl::StatusOr<int64_t> State(std::string_view name) {
    return database_.Number("SELECT value FROM sync_state WHERE name = ?", {name});
  }

  absl::Status SetState(std::string_view name, Database::Cell value) {
    return database_.Run("INSERT OR REPLACE INTO sync_state VALUES (?, ?)", {name, value});
  }

  absl::Status CheckRepository() {
    // Until a run has come, a mistyped name can still be put right.
    RETURN_IF_ERROR(database_.Query(
        "SELECT value FROM sync_state WHERE name = 'repository' AND EXISTS (SELECT * FROM "
        "sync_pages)",
        {}, [&](const Database::Row& row) {
          if (absl::EqualsIgnoreCase(row.Text(0), request_.repository)) return absl::OkStatus();
          return absl::FailedPreconditionError(absl::StrCat(database_.path(),
                                                            " holds the history of ", row.Text(0),
                                                            ", not of ", request_.repository));
        }));
    // What is queued for another address is listed anew from this one.
    ASSIGN_OR_RETURN(
        const int64_t moved,
        database_.Number("SELECT count(*) FROM sync_state WHERE name = 'url' AND value != ?",
                         {repository_url_}));
    return database_.Transaction([&]() -> absl::Status {
      if (moved > 0) {
        RETURN_IF_ERROR(
            database_.Run("DELETE FROM sync_state WHERE name = 'last_pass' AND EXISTS (SELECT * "
                          "FROM sync_queue)"));
        RETURN_IF_ERROR(database_.Run("DELETE FROM sync_queue"));
      }
      RETURN_IF_ERROR(SetState("url", repository_url_));
      return SetState("repository", request_.repository);
    });
  }

  absl::Status StartPass(Time last_pass) {
    Time first = since_;
    if (last_pass != 0 && since_ >= covered_) {
      ASSIGN_OR_RETURN(const Time newest, database_.Number("SELECT max(created) FROM runs"));
      first =
          std::max(since_, (std::min(newest, last_pass) - kLookBack) / kWindowGrid * kWindowGrid);
    }
    RETURN_IF_ERROR(SetState("since", since_));
    // A run's status does not say which of its jobs have ended since.
    RETURN_IF_ERROR(database_.Run(R"(
        UPDATE runs SET jobs_fetched = 0 WHERE created >= ? AND jobs_fetched = 1
          AND (status != 'completed' OR id IN (SELECT run_id FROM jobs WHERE status != 'completed')))",
                                  {first}));
    RETURN_IF_ERROR(
        database_.Run("DELETE FROM sync_pages WHERE seen < ?", {last_pass - kLookBack}));
    RETURN_IF_ERROR(SetState("last_pass", surroundings_.Now()));
    return lister_.Queue(first, 0);
  }

  absl::Status Work() {
    while (true) {
      RETURN_IF_ERROR(ShowProgress());
      ASSIGN_OR_RETURN(const int64_t job, NextToExplain());
      // The jobs of a run that was skipped or never started took no time, and are not worth a
      // request.
      ASSIGN_OR_RETURN(const int64_t run, database_.Number(R"(
          SELECT id FROM runs WHERE jobs_fetched = 0 AND ifnull(created, 0) >= ?
            AND (attempt > 1 OR ifnull(conclusion, '') NOT IN ('skipped', 'startup_failure'))
          ORDER BY created DESC LIMIT 1)",
                                                           {since_}));
      ASSIGN_OR_RETURN(const Time created,
                       database_.Number("SELECT created FROM runs WHERE id = ?", {run}));
      ASSIGN_OR_RETURN(const std::optional<Time> listable, lister_.Newest());
      if (job != 0) {
        RETURN_IF_ERROR(Explain(job));
      } else if (run != 0 && (!listable || created >= *listable)) {
        RETURN_IF_ERROR(FetchJobs(run));
      } else if (listable) {
        RETURN_IF_ERROR(lister_.ListNext());
      } else {
        return absl::OkStatus();
      }
    }
  }

  // One item that GitHub cannot serve must not hold up all that is older. Several in a row are an
  // outage.
  absl::Status PutOff(int64_t id, const absl::Status& failure) {
    const bool own_fault = absl::IsNotFound(failure) || absl::IsFailedPrecondition(failure);
    if (!own_fault && (!absl::IsUnavailable(failure) || ++failures_in_a_row_ > 1)) return failure;
    put_off_.push_back(id);
    last_failure_ = failure;
    return absl::OkStatus();
  }

  // A run that is not found was most likely deleted, so it gets only one more try.
  absl::Status RetryPutOff() {
    std::vector<int64_t> runs;
    RETURN_IF_ERROR(database_.Query("SELECT id FROM runs WHERE jobs_fetched > 1 AND created >= ?",
                                    {since_}, [&](const Database::Row& row) {
                                      if (!Contains(put_off_, row.Number(0)))
                                        runs.push_back(row.Number(0));
                                      return absl::OkStatus();
                                    }));
    for (const int64_t run : runs) {
      failures_in_a_row_ = 0;
      RETURN_IF_ERROR(FetchJobs(run));
    }
    return runs.empty() ? absl::OkStatus() : Work();
  }

  absl::Status FetchJobs(int64_t run) {
    std::string url =
        absl::StrCat(repository_url_, "/actions/runs/", run, "/jobs?filter=all&per_page=100");
    while (!url.empty()) {
      const absl::StatusOr<Page> page = client_.Get(url);
      if (!page.ok()) {
        RETURN_IF_ERROR(PutOff(run, page.status()));
        return database_.Run(
            "UPDATE runs SET jobs_fetched = iif(?2, iif(jobs_fetched = 3, 1, 3), 2) WHERE id = ?1",
            {run, int64_t{absl::IsNotFound(page.status())}});
      }
      failures_in_a_row_ = 0;
      RETURN_IF_ERROR(database_.Transaction([&]() -> absl::Status {
        TextStream stream(url, page->body);
        RETURN_IF_ERROR(history::ReadExport(stream, store_));
        return page->next.empty()
                   ? database_.Run("UPDATE runs SET jobs_fetched = 1 WHERE id = ?", {run})
                   : absl::OkStatus();
      }));
      url = page->next;
    }
    return absl::OkStatus();
  }

  // The longest first: it is the likeliest to have timed out, and so to need an answer of its own.
  absl::StatusOr<int64_t> NextToExplain() {
    if (!may_read_checks_) return 0;
    return database_.Number(R"(
        SELECT jobs.id FROM jobs JOIN runs ON runs.id = run_id
        WHERE jobs.conclusion = 'cancelled' AND annotations IS NULL AND jobs_fetched = 1
          AND (runner_id IS NOT 0 OR steps > 0) AND completed > started
          AND jobs.id NOT IN (SELECT value FROM json_each(?))
        ORDER BY completed - started DESC LIMIT 1)",
                            {absl::StrCat("[", absl::StrJoin(put_off_, ","), "]")});
  }

  absl::Status Explain(int64_t job) {
    absl::StatusOr<Page> page = client_.Get(
        absl::StrCat(repository_url_, "/check-runs/", job, "/annotations?per_page=100"));
    if (absl::IsPermissionDenied(page.status())) {
      surroundings_.Say(
          "warning: the token lacks `checks: read`, so the reasons for cancelled jobs are not "
          "fetched");
      may_read_checks_ = false;
      return absl::OkStatus();
    }
    if (absl::IsNotFound(page.status())) page = Page{.body = "[]"};
    if (!page.ok()) return PutOff(job, page.status());
    failures_in_a_row_ = 0;
    std::string messages;
    for (const nlohmann::json& note :
         nlohmann::json::parse(page->body, nullptr, /*allow_exceptions=*/false)) {
      if (note.contains("message") && note["message"].is_string())
        absl::StrAppend(&messages, note["message"].get<std::string>(), "\n");
    }
    // One cancel can end hundreds of jobs at once, and asking about each would use up the hour.
    const bool hits_many = Contains(
        std::array{history::Cause::kSuperseded, history::Cause::kManual, history::Cause::kFailFast},
        history::CauseIn(messages));
    return database_.Run(R"(
        UPDATE jobs SET annotations = ?2 FROM (SELECT run_id, attempt, completed FROM jobs WHERE id = ?1) AS asked
        WHERE jobs.conclusion = 'cancelled' AND jobs.annotations IS NULL AND jobs.run_id = asked.run_id
          AND (id = ?1 OR (?3 AND jobs.attempt IS asked.attempt AND abs(jobs.completed - asked.completed) <= 60)))",
                         {job, messages, int64_t{hits_many}});
  }

  absl::Status ShowProgress() {
    constexpr int kRequestsPerLine = 50;
    if (requests() < shown_at_ + kRequestsPerLine) return absl::OkStatus();
    shown_at_ = requests();
    ASSIGN_OR_RETURN(const std::string contents, store_.Contents());
    surroundings_.Say(
        absl::StrCat(requests(), " of ", request_.access.max_requests, " requests; ", contents));
    return absl::OkStatus();
  }

  const Request& request_;
  history::Store& store_;
  Database& database_;
  Surroundings& surroundings_;
  std::string repository_url_;
  Client client_;
  RunLister lister_;
  Time covered_ = 0;  // How far back earlier syncs were asked to go.
  Time since_ = 0;
  std::vector<int64_t> put_off_;
  absl::Status last_failure_;
  int failures_in_a_row_ = 0;
  bool may_read_checks_ = true;
  int shown_at_ = 0;
};

}  // namespace

absl::StatusOr<Progress> Sync(const Request& request, history::Store& store,
                              Surroundings& surroundings) {
  if (!OriginOf(request.access.api_url))
    return absl::InvalidArgumentError(
        "the API's address must be an http or https URL with no user name");
  if (!std::ranges::all_of(request.access.token, absl::ascii_isgraph))
    return absl::InvalidArgumentError("the token holds a space or a line break");
  Syncer syncer(request, store, surroundings);
  absl::Status status = syncer.Run();
  if (absl::IsNotFound(status))
    return absl::NotFoundError(absl::StrCat(
        status.message(), "; check the repository's name, and that the token has `actions: read`"));
  if (!status.ok() && !absl::IsResourceExhausted(status)) return status;
  return Progress{syncer.requests(),
                  status.ok() ? syncer.Shortfall() : std::string(status.message())};
}

}  // namespace muster::sync

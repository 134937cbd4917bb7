// A sync works in passes. A pass lists the runs that may be new or changed since the pass before,
// and can take several syncs.

#include "lib/sync/sync.h"

#include <algorithm>
#include <cstdint>
#include <optional>
#include <string>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "absl/time/civil_time.h"
#include "lib/base/status_macros.h"
#include "lib/base/wording.h"
#include "lib/history/database.h"
#include "lib/history/records.h"
#include "lib/history/store.h"
#include "lib/sync/client.h"
#include "lib/sync/job_fetcher.h"
#include "lib/sync/listing.h"
#include "lib/sync/run_lister.h"

namespace muster::sync {
namespace {

using history::kDay;
using history::Time;

// A run can be re-run for 30 days, and last for 35. It keeps its place in the list meanwhile, so
// only listing it again shows a change. A full pass looks back that far, and a quick pass 3 days.
constexpr Time kFullLookBack = 35 * kDay;
constexpr Time kFullPassEvery = 7 * kDay;
constexpr Time kQuickLookBack = 3 * kDay;
// A page costs one request however full it is. Listing this many again leaves room for new runs.
constexpr int64_t kRunsAlwaysListed = 90;

// Queues the unfinished runs from `horizon` on. Those before `listed_from` get a window each.
absl::Status QueueUnfinished(history::Database& database, RunLister& lister, Time horizon,
                             Time listed_from) {
  // A run's status does not say which of its jobs have ended since.
  RETURN_IF_ERROR(database.Run(R"(
      UPDATE runs SET jobs_fetched = 0 WHERE ifnull(created, ?1) >= ?1 AND jobs_fetched = 1
        AND (status != 'completed' OR id IN (SELECT run_id FROM jobs WHERE status != 'completed')))",
                               {horizon}));
  return database.Query(R"(
      SELECT created FROM runs
      WHERE created >= ? AND created < ? AND status != 'completed' AND jobs_fetched < 3)",
                        {horizon, listed_from}, [&](const history::Database::Row& row) {
                          return lister.Queue(row.Number(0), row.Number(0));
                        });
}

// Sets `context.since`. The history grows to reach back that far, and never shrinks.
absl::Status ReachBack(Context& context, RunLister& lister, std::optional<Time> since) {
  // Muster 0.1 kept a date in the future, and then listed nothing.
  RETURN_IF_ERROR(context.database().Run(R"(
      DELETE FROM sync_state WHERE name IN ('since', 'last_pass', 'last_full_pass')
        AND (SELECT value FROM sync_state WHERE name = 'since') > ?)",
                                         {context.clock.Now()}));
  ASSIGN_OR_RETURN(const Time reach, context.State("since"));
  ASSIGN_OR_RETURN(const Time last_pass, context.State("last_pass"));
  context.since = std::max<Time>(since.value_or(reach), 0);
  // Muster 0.1 and 0.2 listed runs by date, so their files may have gaps anywhere.
  ASSIGN_OR_RETURN(const int64_t is_unfiltered, context.State("unfiltered"));
  if (is_unfiltered == 0) {
    if (last_pass != 0) RETURN_IF_ERROR(lister.Queue(reach, RunLister::kNoEnd));
    RETURN_IF_ERROR(context.SetState("unfiltered", int64_t{1}));
  }
  if (last_pass != 0) {
    if (context.since >= reach) return absl::OkStatus();
    RETURN_IF_ERROR(lister.Queue(context.since, reach - 1));
  }
  return context.SetState("since", context.since);
}

// Returns the time from which runs may have changed. A quick pass does not list all of them.
absl::StatusOr<Time> StartPass(const Context& context, RunLister& lister) {
  history::Database& database = context.database();
  const Time now = context.clock.Now();
  ASSIGN_OR_RETURN(const Time reach, context.State("since"));
  ASSIGN_OR_RETURN(const Time last_pass, context.State("last_pass"));
  ASSIGN_OR_RETURN(Time last_full, context.State("last_full_pass"));
  if (last_full == 0) last_full = last_pass;  // Muster 0.1 made no others.
  // The newest run bounds those times, in case the clock was ahead.
  ASSIGN_OR_RETURN(const Time newest, database.Number("SELECT max(created) FROM runs"));
  const Time may_change = std::max<Time>(std::min(newest, last_full) - kFullLookBack, 0);
  const Time horizon = std::max(reach, may_change);

  const bool is_full = now - last_full >= kFullPassEvery || now < last_full;
  Time first = horizon;
  if (is_full) {
    // A search may have missed runs.
    ASSIGN_OR_RETURN(const Time searched_to, context.State(RunLister::kSearchedTo));
    RETURN_IF_ERROR(lister.Queue(reach, searched_to));
  } else {
    ASSIGN_OR_RETURN(const Time page_back,
                     database.Number("SELECT created FROM runs ORDER BY 1 DESC LIMIT 1 OFFSET ?",
                                     {kRunsAlwaysListed}));
    first = std::max(reach, std::min(std::min(newest, last_pass) - kQuickLookBack, page_back));
  }
  RETURN_IF_ERROR(QueueUnfinished(database, lister, is_full ? reach : horizon, first));
  RETURN_IF_ERROR(lister.Queue(first, RunLister::kNoEnd));
  RETURN_IF_ERROR(context.SetState("last_full_pass", is_full ? now : last_full));
  RETURN_IF_ERROR(context.SetState("last_pass", now));
  return may_change;
}

// After this long, new runs matter more than what the last sync left over.
constexpr Time kStale = 3600;

class Syncer {
 public:
  Syncer(const Request& request, Context& context)
      : request_(request),
        context_(context),
        lister_(context, request.list_depth),
        fetcher_(context) {}

  absl::Status Run() {
    history::Database& database = context_.database();
    RETURN_IF_ERROR(CheckName(context_, request_.repository));
    const std::optional<Time> since =
        request_.since ? std::optional(history::StartOf(*request_.since)) : std::nullopt;
    RETURN_IF_ERROR(database.Transaction([&] { return ReachBack(context_, lister_, since); }));
    ASSIGN_OR_RETURN(const Time last_pass, context_.State("last_pass"));
    if (context_.clock.Now() - last_pass < kStale) RETURN_IF_ERROR(Work());
    RETURN_IF_ERROR(database.Transaction([&]() -> absl::Status {
      ASSIGN_OR_RETURN(may_change_, StartPass(context_, lister_));
      return absl::OkStatus();
    }));
    RETURN_IF_ERROR(Work());
    RETURN_IF_ERROR(fetcher_.RetryDeferred());
    return Work();
  }

  // Records what was not checked. Call this only after Run has succeeded.
  absl::Status NoteUnchecked(Progress& progress) const {
    const auto day_after = [](Time time) { return history::DayOf(time) + 1; };
    ASSIGN_OR_RETURN(const Time searched_to, context_.State(RunLister::kSearchedTo));
    progress.lacks_reasons = !fetcher_.may_read_checks();
    if (lister_.seen_from() == 0) return absl::OkStatus();
    if (context_.since > 0) progress.runs_before = history::DayOf(context_.since);
    if (lister_.seen_from() > std::max(may_change_, context_.since))
      progress.reruns_before = day_after(std::min(lister_.seen_from(), context_.clock.Now()));
    if (searched_to > context_.since) progress.searched_before = day_after(searched_to);
    return absl::OkStatus();
  }

 private:
  // Works on the newest runs first, so that a sync which stops early leaves whole days.
  absl::Status Work() {
    while (true) {
      RETURN_IF_ERROR(ShowProgress());
      ASSIGN_OR_RETURN(const int64_t job, fetcher_.NextToExplain());
      ASSIGN_OR_RETURN(const int64_t run, fetcher_.NextRun());
      ASSIGN_OR_RETURN(const Time created,
                       context_.database().Number("SELECT created FROM runs WHERE id = ?", {run}));
      ASSIGN_OR_RETURN(const std::optional<Time> listable, lister_.Newest());
      if (job != 0) {
        RETURN_IF_ERROR(fetcher_.Explain(job));
      } else if (run != 0 && (!listable || created > *listable)) {
        RETURN_IF_ERROR(fetcher_.FetchJobs(run));
      } else if (listable) {
        RETURN_IF_ERROR(lister_.ListNext());
      } else {
        return absl::OkStatus();
      }
    }
  }

  absl::Status ShowProgress() {
    constexpr int kRequestsPerLine = 50;
    const int requests = context_.client.requests();
    if (requests < shown_at_ + kRequestsPerLine) return absl::OkStatus();
    shown_at_ = requests;
    ASSIGN_OR_RETURN(const std::string contents, context_.store.Contents());
    context_.clock.Say(
        absl::StrCat(requests, " of ", request_.access.max_requests, " requests; ", contents));
    return absl::OkStatus();
  }

  const Request& request_;
  Context& context_;
  RunLister lister_;
  JobFetcher fetcher_;
  Time may_change_ = 0;  // Runs created from this time on may have changed.
  int shown_at_ = 0;
};

absl::Status Check(const Request& request, absl::CivilDay today) {
  if (!OriginOf(request.access.api_url))
    return absl::InvalidArgumentError(
        "the API's address must be an http or https URL with no user name");
  if (!std::ranges::all_of(request.access.token, absl::ascii_isgraph))
    return absl::InvalidArgumentError(
        "the token contains a space or a line break; check GH_TOKEN or GITHUB_TOKEN");
  if (request.since > today) {
    return absl::InvalidArgumentError(
        absl::StrCat("--since ", absl::FormatCivilTime(*request.since),
                     " is in the future; today is ", absl::FormatCivilTime(today), " in UTC"));
  }
  return absl::OkStatus();
}

}  // namespace

absl::StatusOr<Progress> Sync(const Request& request, history::Store& store,
                              ClockAndConsole& clock) {
  RETURN_IF_ERROR(Check(request, history::DayOf(clock.Now())));
  Client client(request.access, request.repository, clock);
  Context context{store, client, clock};
  Syncer syncer(request, context);
  absl::Status status = syncer.Run();
  if (absl::IsNotFound(status))
    return absl::NotFoundError(absl::StrCat(
        status.message(), "; check the repository's name, and that the token has `actions: read`"));
  if (!status.ok() && !absl::IsResourceExhausted(status)) return status;
  Progress progress{client.requests(), std::string(status.message())};
  if (status.ok() && !context.missed.empty())
    progress.stopped_by = Count(std::ssize(context.missed), "record") + " could not be read";
  if (status.ok()) RETURN_IF_ERROR(syncer.NoteUnchecked(progress));
  return progress;
}

}  // namespace muster::sync

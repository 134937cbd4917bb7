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
#include "lib/sync/context.h"
#include "lib/sync/http.h"
#include "lib/sync/identity.h"
#include "lib/sync/job_fetcher.h"
#include "lib/sync/pass.h"
#include "lib/sync/run_lister.h"

namespace muster::sync {
namespace {

using history::Time;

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
    if (context_.surroundings.Now() - last_pass < kStale) RETURN_IF_ERROR(Work());
    RETURN_IF_ERROR(database.Transaction([&]() -> absl::Status {
      ASSIGN_OR_RETURN(may_change_, StartPass(context_, lister_));
      return absl::OkStatus();
    }));
    RETURN_IF_ERROR(Work());
    RETURN_IF_ERROR(fetcher_.RetryPutOff());
    return Work();
  }

  // After a run that did all its work.
  absl::Status NoteUnchecked(Progress& progress) const {
    const auto day_after = [](Time time) { return history::DayOf(time) + 1; };
    ASSIGN_OR_RETURN(const Time searched_to, context_.State(RunLister::kSearchedTo));
    progress.lacks_reasons = !fetcher_.may_read_checks();
    if (lister_.seen_from() == 0) return absl::OkStatus();
    if (context_.since > 0) progress.runs_before = history::DayOf(context_.since);
    if (lister_.seen_from() > std::max(may_change_, context_.since))
      progress.reruns_before =
          day_after(std::min(lister_.seen_from(), context_.surroundings.Now()));
    if (searched_to > context_.since) progress.searched_before = day_after(searched_to);
    return absl::OkStatus();
  }

 private:
  // The newest first, so that a sync which stops early leaves whole days.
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
    context_.surroundings.Say(
        absl::StrCat(requests, " of ", request_.access.max_requests, " requests; ", contents));
    return absl::OkStatus();
  }

  const Request& request_;
  Context& context_;
  RunLister lister_;
  JobFetcher fetcher_;
  Time may_change_ = 0;  // Runs from this time on.
  int shown_at_ = 0;
};

absl::Status Check(const Request& request, absl::CivilDay today) {
  if (!OriginOf(request.access.api_url))
    return absl::InvalidArgumentError(
        "the API's address must be an http or https URL with no user name");
  if (!std::ranges::all_of(request.access.token, absl::ascii_isgraph))
    return absl::InvalidArgumentError("the token holds a space or a line break");
  if (request.since > today) {
    return absl::InvalidArgumentError(
        absl::StrCat("--since ", absl::FormatCivilTime(*request.since),
                     " is in the future; today is ", absl::FormatCivilTime(today), " in UTC"));
  }
  return absl::OkStatus();
}

}  // namespace

absl::StatusOr<Progress> Sync(const Request& request, history::Store& store,
                              Surroundings& surroundings) {
  RETURN_IF_ERROR(Check(request, history::DayOf(surroundings.Now())));
  Client client(request.access, request.repository, surroundings);
  Context context{store, client, surroundings};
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

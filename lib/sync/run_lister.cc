#include "lib/sync/run_lister.h"

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "absl/strings/str_cat.h"
#include "absl/time/civil_time.h"
#include "lib/base/date.h"
#include "lib/base/status_macros.h"
#include "lib/base/wording.h"
#include "lib/history/database.h"
#include "lib/history/exports.h"
#include "lib/history/records.h"
#include "lib/history/store.h"
#include "lib/sync/client.h"
#include "lib/sync/identity.h"
#include "lib/sync/listing.h"

namespace muster::sync {
namespace {

using history::Time;

constexpr int64_t kPageSize = 100;
// A query by date gives no more results than this.
constexpr int64_t kResultCap = 1000;
// The last runs of a page are listed again on the next, so that one wrong date skips nothing.
constexpr size_t kOverlap = 3;

std::string QueryFor(Time first, Time last) {
  return absl::StrCat("per_page=", kPageSize, "&exclude_pull_requests=true&created=",
                      last == RunLister::kNoEnd
                          ? "%3E%3D" + Timestamp(first)
                          : absl::StrCat(Timestamp(first), "..", Timestamp(last)));
}

class DatingSink final : public history::Sink {
 public:
  explicit DatingSink(history::Store& store) : store_(store) {}

  absl::Status Add(const history::JobRecord& /*job*/) override {
    return absl::InvalidArgumentError("it has the fields of a job");
  }
  absl::Status Add(const history::RunRecord& run) override {
    created.push_back(run.created);
    return store_.Add(run);
  }

  std::vector<Time> created;

 private:
  history::Store& store_;
};

}  // namespace

absl::Status RunLister::Queue(Time first, Time last) {
  constexpr absl::CivilDay kBeforeActions(2018);
  first = std::max(first, history::StartOf(kBeforeActions));
  if (first > last) return absl::OkStatus();
  return context_.database().Run("INSERT OR REPLACE INTO sync_queue VALUES (?1, ?2, ?3, ?3, 1)",
                                 {QueryFor(first, last), first, last});
}

absl::Status RunLister::Drop(const Window& window) {
  return context_.database().Run("DELETE FROM sync_queue WHERE url = ?", {window.key});
}

absl::StatusOr<std::optional<RunLister::Window>> RunLister::NextWindow() {
  std::optional<Window> window;
  // Muster 0.1 queued whole addresses. Their page numbers may have shifted, but their times hold.
  RETURN_IF_ERROR(context_.database().Query(
      R"(
      SELECT url, first, newest, NOT is_first_page AND url NOT LIKE 'http%' FROM sync_queue
      WHERE newest >= ? ORDER BY newest DESC, rowid DESC LIMIT 1)",
      {context_.since}, [&](const history::Database::Row& row) {
        window = {std::string(row.Text(0)), row.Number(1), row.Number(2), row.Number(3) != 0};
        return absl::OkStatus();
      }));
  return window;
}

absl::StatusOr<std::optional<Time>> RunLister::Newest() {
  ASSIGN_OR_RETURN(const std::optional<Window> window, NextWindow());
  return window ? std::optional(window->last) : std::nullopt;
}

absl::StatusOr<std::vector<Time>> RunLister::StoreRuns(const Window& window,
                                                       const Listing& listing) {
  DatingSink sink(context_.store);
  for (const std::string& record : listing.records) {
    absl::Status status = history::ReadRecord(record, sink);
    if (absl::IsInvalidArgument(status)) {
      // The id is enough to fetch its jobs.
      const int64_t id = NumberAt(record, "/id");
      context_.Miss("run", id, status);
      status = id > 0 ? context_.store.Add(history::RunRecord{.id = id}) : absl::OkStatus();
    }
    RETURN_IF_ERROR(status);
  }
  std::erase_if(sink.created, [&](Time time) { return time < window.first || time > window.last; });
  return std::move(sink.created);
}

// The last page is read first: a deletion then moves runs only to pages that are yet to be read.
absl::Status RunLister::QueuePages(const Window& window, int64_t total) {
  if (total > kResultCap) {
    context_.surroundings.Say(absl::StrCat("warning: GitHub lists only ", kResultCap,
                                           " of the runs created at ", Timestamp(window.first)));
  }
  for (int64_t page = 1; (page - 1) * kPageSize < std::min(total, kResultCap); ++page) {
    RETURN_IF_ERROR(
        context_.database().Run("INSERT OR REPLACE INTO sync_queue VALUES (?1, ?2, ?3, ?3, 0)",
                                {absl::StrCat(QueryFor(window.first, window.last), "&page=", page),
                                 window.first, window.last}));
  }
  return absl::OkStatus();
}

absl::Status RunLister::QueueRest(const Window& window, std::span<const Time> listed,
                                  int64_t total) {
  if (listed.empty() || window.first == window.last) return QueuePages(window, total);
  const Time reached = std::ranges::max(listed.last(std::min(kOverlap, listed.size())));
  if (reached < window.last) return Queue(window.first, reached);
  // One second fills the page.
  RETURN_IF_ERROR(Queue(window.first, reached - 1));
  return Queue(reached, reached);
}

absl::Status RunLister::ListNext() {
  ASSIGN_OR_RETURN(const std::optional<Window> next, NextWindow());
  if (!next) return absl::OkStatus();
  Window window = *next;
  if (!window.is_numbered_page) window.first = std::max(window.first, context_.since);
  const std::string url =
      absl::StrCat(context_.client.repository_url(), "/actions/runs?",
                   window.is_numbered_page ? window.key : QueryFor(window.first, window.last));
  ASSIGN_OR_RETURN(const Page page, context_.client.Get(url));
  const absl::StatusOr<Listing> listing = Listing::Of(page.body, "workflow_runs");
  RETURN_IF_ERROR(Prefixed(url, listing.status()));
  return context_.database().Transaction([&]() -> absl::Status {
    RETURN_IF_ERROR(CheckOwner(context_, *listing));
    ASSIGN_OR_RETURN(const std::vector<Time> listed, StoreRuns(window, *listing));
    RETURN_IF_ERROR(Drop(window));
    RETURN_IF_ERROR(Queue(next->first, window.first - 1));  // What `since` leaves for later.
    if (window.is_numbered_page || page.next.empty()) return absl::OkStatus();
    return QueueRest(window, listed, listing->total);
  });
}

}  // namespace muster::sync

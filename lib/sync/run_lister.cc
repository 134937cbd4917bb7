#include "lib/sync/run_lister.h"

#include <algorithm>
#include <bit>
#include <cstdint>
#include <limits>
#include <optional>
#include <string>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "absl/strings/str_cat.h"
#include "absl/time/civil_time.h"
#include "lib/base/date.h"
#include "lib/base/status_macros.h"
#include "lib/base/text_stream.h"
#include "lib/history/database.h"
#include "lib/history/exports.h"
#include "lib/history/records.h"
#include "lib/history/store.h"
#include "lib/sync/client.h"
#include "nlohmann/json.hpp"

namespace muster::sync {
namespace {

using history::Database;
using history::Time;

// A query by date gives no more results than this.
constexpr int64_t kResultCap = 1000;

// The roundest binary number in (first, last]. Windows that end on those are the same in every
// sync, so that GitHub can answer "not modified", which is free.
Time SplitPoint(Time first, Time last) {
  const auto step = static_cast<Time>(std::bit_floor(static_cast<uint64_t>(first ^ last)));
  return last / step * step;
}

class RangeSink final : public history::Sink {
 public:
  explicit RangeSink(history::Store& store) : store_(store) {}

  absl::Status Add(const history::JobRecord& job) override { return store_.Add(job); }
  absl::Status Add(const history::RunRecord& run) override {
    oldest = oldest == 0 ? run.created : std::min(oldest, run.created);
    newest = std::max(newest, run.created);
    return store_.Add(run);
  }

  Time oldest = 0;
  Time newest = 0;

 private:
  history::Store& store_;
};

}  // namespace

absl::Status RunLister::Queue(Time first, Time last) {
  constexpr absl::CivilDay kBeforeActions(2018);
  first = std::max(first, history::StartOf(kBeforeActions));
  const std::string range = last == 0 ? "%3E%3D" + Timestamp(first)
                                      : absl::StrCat(Timestamp(first), "..", Timestamp(last));
  const std::string url =
      absl::StrCat(runs_url_, "?per_page=100&exclude_pull_requests=true&created=", range);
  return store_.database().Run(
      "INSERT OR REPLACE INTO sync_queue VALUES (?, ?, ?, ?, 1)",
      {url, first, last, last == 0 ? std::numeric_limits<Time>::max() : last});
}

absl::StatusOr<std::optional<RunLister::Task>> RunLister::NextTask() {
  std::optional<Task> task;
  RETURN_IF_ERROR(
      store_.database().Query("SELECT * FROM sync_queue ORDER BY newest DESC, url LIMIT 1", {},
                              [&](const Database::Row& row) {
                                task = Task{std::string(row.Text(0)), row.Number(1), row.Number(2),
                                            row.Number(3), row.Number(4) != 0};
                                return absl::OkStatus();
                              }));
  return task;
}

absl::StatusOr<std::optional<Time>> RunLister::Newest() {
  ASSIGN_OR_RETURN(const std::optional<Task> task, NextTask());
  return task ? std::optional(task->newest) : std::nullopt;
}

absl::StatusOr<RunLister::Listing> RunLister::Remembered(const std::string& url) {
  Listing listing;
  RETURN_IF_ERROR(store_.database().Query(
      "SELECT * FROM sync_pages WHERE url = ?", {url}, [&](const Database::Row& row) {
        listing = {std::string(row.Text(1)), std::string(row.Text(2)), row.Number(3), row.Number(4),
                   row.Number(5)};
        return absl::OkStatus();
      }));
  return listing;
}

absl::StatusOr<RunLister::Listing> RunLister::StoreRuns(const std::string& url, const Page& page) {
  RangeSink sink(store_);
  TextStream stream(url, page.body);
  RETURN_IF_ERROR(history::ReadExport(stream, sink));
  const nlohmann::json body = nlohmann::json::parse(page.body, nullptr, /*allow_exceptions=*/false);
  const bool counted = body.contains("total_count") && body["total_count"].is_number_integer();
  return Listing{page.etag, page.next, counted ? body["total_count"].get<int64_t>() : 0,
                 sink.oldest, sink.newest};
}

absl::Status RunLister::QueueRest(const Task& task, const Listing& listing) {
  // A window can pass the cap while its pages are read, so each page is held against it.
  if (listing.total >= kResultCap) {
    const Time last = task.last != 0 ? task.last : std::max(listing.newest, task.first);
    // The newest run bounds the window, which saves halving an empty stretch again and again.
    const Time newest =
        task.is_first_page && listing.newest > task.first ? std::min(last, listing.newest) : last;
    if (task.first < newest) {
      const Time split = SplitPoint(task.first, newest);
      RETURN_IF_ERROR(Queue(task.first, split - 1));
      return Queue(split, task.last);
    }
    if (task.is_first_page)
      surroundings_.Say(absl::StrCat("warning: GitHub lists only ", kResultCap,
                                     " of the runs created at ", Timestamp(task.first)));
  }
  if (listing.next.empty() || listing.next == task.url) return absl::OkStatus();
  return store_.database().Run("INSERT OR REPLACE INTO sync_queue VALUES (?, ?, ?, ?, 0)",
                               {listing.next, task.first, task.last, listing.oldest});
}

absl::Status RunLister::ListNext() {
  ASSIGN_OR_RETURN(const std::optional<Task> task, NextTask());
  ASSIGN_OR_RETURN(Listing listing, Remembered(task->url));
  ASSIGN_OR_RETURN(const Page page, client_.Get(task->url, listing.etag));
  Database& database = store_.database();
  return database.Transaction([&]() -> absl::Status {
    if (!page.unchanged) {
      ASSIGN_OR_RETURN(listing, StoreRuns(task->url, page));
    }
    RETURN_IF_ERROR(database.Run("INSERT OR REPLACE INTO sync_pages VALUES (?, ?, ?, ?, ?, ?, ?)",
                                 {task->url, listing.etag, listing.next, listing.total,
                                  listing.oldest, listing.newest, surroundings_.Now()}));
    RETURN_IF_ERROR(database.Run("DELETE FROM sync_queue WHERE url = ?", {task->url}));
    return QueueRest(*task, listing);
  });
}

}  // namespace muster::sync

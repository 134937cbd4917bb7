#include "lib/sync/run_lister.h"

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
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
#include "lib/sync/listing.h"

namespace muster::sync {

using history::Time;

ListCursor::Range ListCursor::Page() const {
  const int64_t position = std::clamp<int64_t>(position_, 0, depth_ - 1);
  Range best;
  for (int64_t size = kLargestPage; size > 0; --size) {
    const int64_t begin = position - position % size;
    if (begin + size > best.end && begin + size <= depth_) best = {begin, begin + size};
  }
  return best;
}

void ListCursor::Back() {
  high_ = Page().begin;
  if (low_ >= high_) low_ = 0;  // The list has changed meanwhile.
  step_ = std::min(2 * step_ + kLargestPage / 2, depth_);
  position_ = std::max(high_ - step_, (low_ + high_) / 2);
}

void ListCursor::Forward(int64_t position) {
  low_ = position;
  if (low_ >= high_) high_ = depth_;
  position_ = std::min(low_ + step_, (low_ + high_) / 2);
  step_ = std::min(2 * step_ + kLargestPage, depth_);
}

namespace {

// The last runs of a page are listed again on the next, so that one wrong date skips nothing.
constexpr int64_t kOverlap = 3;
// This many more runs are listed again too, so that the pages still overlap after a deletion.
constexpr int64_t kMargin = 2;

// Stores the runs created from `context.since` on, and collects the creation times of all runs.
class DatingSink final : public history::Sink {
 public:
  DatingSink(const Context& context, std::vector<Time>& created)
      : context_(context), created_(created) {}

  absl::Status Add(const history::JobRecord& /*job*/) override {
    return absl::InvalidArgumentError("it has the fields of a job");
  }
  absl::Status Add(const history::RunRecord& run) override {
    if (run.created == 0) return context_.store.Add(run);
    created_.push_back(run.created);
    return run.created < context_.since ? absl::OkStatus() : context_.store.Add(run);
  }

 private:
  const Context& context_;
  std::vector<Time>& created_;
};

}  // namespace

std::optional<Time> RunLister::RunsPage::Reached() const {
  if (created.empty()) return std::nullopt;
  return std::ranges::max(std::span(created).last(std::min<size_t>(kOverlap, created.size())));
}

absl::Status RunLister::Queue(Time first, Time last) {
  constexpr absl::CivilDay kBeforeActions(2018);
  first = std::max(first, history::StartOf(kBeforeActions));
  if (first > last) return absl::OkStatus();
  return context_.database().Run(
      "INSERT OR REPLACE INTO sync_queue (url, first, newest) VALUES (?, ?, ?)",
      {absl::StrCat(first, "..", last), first, last});
}

absl::StatusOr<std::optional<Time>> RunLister::Newest() {
  ASSIGN_OR_RETURN(const Time last,
                   context_.database().Number(
                       "SELECT max(newest) FROM sync_queue WHERE newest >= ?", {context_.since}));
  return last == 0 ? std::nullopt : std::optional(last);
}

// The stored runs tell roughly how far down the list a time is.
absl::Status RunLister::MoveTo(Time last) {
  if (last_ == 0) {
    ASSIGN_OR_RETURN(last_, context_.State("cursor_time"));
    ASSIGN_OR_RETURN(const int64_t position, context_.State("cursor_position"));
    cursor_ = ListCursor(position, depth_);
  }
  if (last > last_ || (last == kNoEnd && previous_ids_.empty())) {
    last_ = kNoEnd;
    cursor_ = ListCursor(-kMargin, depth_);
    previous_ids_.clear();
    page_by_date_ = 1;
    is_unbroken_ = true;
  }
  if (last == last_) return absl::OkStatus();
  ASSIGN_OR_RETURN(
      const int64_t between,
      context_.database().Number("SELECT count(*) FROM runs WHERE created > ? AND created <= ?",
                                 {last, last_}));
  if (cursor_.position() < depth_)
    cursor_ = ListCursor(std::min(cursor_.position() + between, depth_ - 1), depth_);
  last_ = last;
  is_unbroken_ = false;
  return absl::OkStatus();
}

absl::StatusOr<RunLister::RunsPage> RunLister::Fetch(std::string_view query) {
  const std::string url = absl::StrCat(context_.client.repository_url(),
                                       "/actions/runs?exclude_pull_requests=true&", query);
  ASSIGN_OR_RETURN(const Page answer, context_.client.Get(url));
  const absl::StatusOr<Listing> listing = Listing::Of(answer.body, "workflow_runs");
  RETURN_IF_ERROR(Prefixed(url, listing.status()));
  RunsPage page{.size = std::ssize(listing->records), .is_last = answer.next.empty()};
  DatingSink sink(context_, page.created);
  RETURN_IF_ERROR(context_.database().Transaction([&]() -> absl::Status {
    RETURN_IF_ERROR(CheckOwner(context_, *listing));
    for (const std::string& record : listing->records) {
      const int64_t id = NumberAt(record, "/id");
      if (id > 0) page.ids.insert(id);
      absl::Status status = history::ReadRecord(record, sink);
      if (absl::IsInvalidArgument(status)) {
        // The id is enough to fetch its jobs.
        context_.Miss("run", id, status);
        status = id > 0 ? context_.store.Add(history::RunRecord{.id = id}) : absl::OkStatus();
      }
      RETURN_IF_ERROR(status);
    }
    return absl::OkStatus();
  }));
  return page;
}

// No window ends later than the one that is being read.
absl::Status RunLister::Advance(Time reached) {
  last_ = std::max(reached, context_.since - 1);  // What `since` leaves for later stays queued.
  if (is_unbroken_) seen_from_ = std::min(seen_from_, last_ + 1);
  RETURN_IF_ERROR(context_.database().Run("DELETE FROM sync_queue WHERE first > ?", {last_}));
  return context_.database().Run("UPDATE sync_queue SET newest = ?1 WHERE newest > ?1", {last_});
}

absl::Status RunLister::ListByPosition() {
  const ListCursor::Range range = cursor_.Page();
  ASSIGN_OR_RETURN(const RunsPage page, Fetch(absl::StrCat("per_page=", range.size(),
                                                           "&page=", range.end / range.size())));
  const Time last = last_;
  if (range.begin > 0 && std::ranges::none_of(page.created, [&](Time it) { return it > last; }) &&
      std::ranges::none_of(page.ids, [&](int64_t id) { return previous_ids_.contains(id); })) {
    cursor_.Back();
    return absl::OkStatus();
  }
  previous_ids_ = page.ids;
  const bool is_deepest = range.begin + page.size >= depth_;
  const int64_t next = is_deepest ? depth_ : range.begin + page.size - kOverlap - kMargin;
  if (page.is_last && !is_deepest) {
    if (is_unbroken_ &&
        std::ranges::all_of(page.created, [&](Time it) { return it >= context_.since; }))
      seen_from_ = 0;
    return Advance(-1);
  }
  const Time reached = page.Reached().value_or(last);
  if (reached > last && !is_deepest) {
    cursor_.Forward(next);
    is_unbroken_ = false;
    return absl::OkStatus();
  }
  cursor_ = ListCursor(next, depth_);
  return Advance(std::min(reached, last));
}

absl::Status RunLister::ListByDate() {
  const Time last = last_;
  ASSIGN_OR_RETURN(Time first, context_.database().Number(
                                   "SELECT min(first) FROM sync_queue WHERE newest = ?", {last}));
  first = std::max(first, context_.since);
  ASSIGN_OR_RETURN(
      const RunsPage page,
      Fetch(absl::StrCat("per_page=", ListCursor::kLargestPage, "&page=", page_by_date_,
                         "&created=", Timestamp(first), "..", Timestamp(last))));
  is_unbroken_ = false;
  ASSIGN_OR_RETURN(const Time searched_to, context_.State(kSearchedTo));
  RETURN_IF_ERROR(context_.SetState(kSearchedTo, std::max(searched_to, last)));
  const Time reached =
      page.is_last ? first - 1 : std::clamp(page.Reached().value_or(last), first, last);
  page_by_date_ = reached == last ? page_by_date_ + 1 : 1;
  return Advance(reached);
}

absl::Status RunLister::ListNext() {
  ASSIGN_OR_RETURN(const std::optional<Time> last, Newest());
  if (!last) return absl::OkStatus();
  RETURN_IF_ERROR(MoveTo(*last));
  RETURN_IF_ERROR(cursor_.position() < depth_ ? ListByPosition() : ListByDate());
  return context_.database().Run(
      "INSERT OR REPLACE INTO sync_state VALUES ('cursor_time', ?), ('cursor_position', ?)",
      {last_, cursor_.position()});
}

}  // namespace muster::sync

// Lists a repository's workflow runs page by page, without gaps even while the list changes.

#ifndef MUSTER_LIB_SYNC_RUN_LISTER_H_
#define MUSTER_LIB_SYNC_RUN_LISTER_H_

#include <cstdint>
#include <limits>
#include <optional>
#include <set>
#include <string_view>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "lib/history/records.h"
#include "lib/sync/listing.h"

namespace muster::sync {

// A place in a list that is read by page numbers, while new items push the rest down and deleted
// ones pull it up. If the place turns out to be wrong, it searches in growing steps, then by
// halves.
class ListCursor {
 public:
  static constexpr int64_t kLargestPage = 100;

  // The positions from `begin` up to `end`, counted from zero.
  struct Range {
    int64_t size() const { return end - begin; }

    int64_t begin = 0;
    int64_t end = 0;
  };

  // No page may end beyond `depth`, which is a multiple of the largest page.
  ListCursor(int64_t position, int64_t depth) : position_(position), depth_(depth), high_(depth) {}

  int64_t position() const { return position_; }

  // Returns the page that has the position and as much as possible after it. Choosing the size of a
  // page is the only way to make it overlap the one before.
  Range Page() const;

  // Moves the cursor back, because the wanted place is before Page().
  void Back();
  // Moves the cursor forward, because the wanted place is at `position` or after it.
  void Forward(int64_t position);

 private:
  int64_t position_;
  int64_t depth_;
  int64_t low_ = 0;
  int64_t high_;
  int64_t step_ = 0;
};

// Lists a repository's runs into the store, the newest first. The windows of time that are yet to
// be read are kept there too, so that a sync can stop at any point.
//
// GitHub answers a filter from a search index, which can lack any run without saying so. So this
// reads the list with no filter. Its pages shift when a run is deleted, so a page counts only if
// it overlaps what is already read. Only runs that are too deep for that list are searched by date.
class RunLister {
 public:
  static constexpr history::Time kNoEnd = std::numeric_limits<history::Time>::max();
  // The key of the stored time up to which runs came from a search by date.
  static constexpr std::string_view kSearchedTo = "searched_to";

  // `depth` is how many runs GitHub lists with no filter.
  RunLister(Context& context, int64_t depth)
      : context_(context), depth_(depth), cursor_(0, depth) {}

  // Queues the runs that were created from `first` to `last`, both included.
  absl::Status Queue(history::Time first, history::Time last);

  // Returns the end of the latest window that this sync is to read, if there is any.
  absl::StatusOr<std::optional<history::Time>> Newest();

  // Reads a page of that window.
  absl::Status ListNext();

  // Returns the time from which this sync has seen every run, or zero if it has seen them all.
  history::Time seen_from() const { return seen_from_; }

 private:
  struct RunsPage {
    // Returns a time after which every run is on this page or an earlier one, if any run has a
    // date.
    std::optional<history::Time> Reached() const;

    int64_t size = 0;
    std::set<int64_t> ids;
    std::vector<history::Time> created;  // Of those that could be read.
    bool is_last = false;
  };

  absl::Status MoveTo(history::Time last);
  absl::StatusOr<RunsPage> Fetch(std::string_view query);
  absl::Status ListByPosition();
  absl::Status ListByDate();
  // Takes the runs after `reached` off the queue.
  absl::Status Advance(history::Time reached);

  Context& context_;
  int64_t depth_;
  history::Time last_ = 0;          // The end of the window that the cursor is at.
  ListCursor cursor_;               // Just before that end, or at `depth_` if that is too deep.
  std::set<int64_t> previous_ids_;  // Of the last page that counted.
  int page_by_date_ = 1;            // Beyond 1 while the runs of one second fill pages.
  bool is_unbroken_ = false;        // Whether every page from the first to the cursor was read.
  history::Time seen_from_ = kNoEnd;
};

}  // namespace muster::sync

#endif  // MUSTER_LIB_SYNC_RUN_LISTER_H_

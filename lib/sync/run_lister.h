#ifndef MUSTER_LIB_SYNC_RUN_LISTER_H_
#define MUSTER_LIB_SYNC_RUN_LISTER_H_

#include <cstdint>
#include <limits>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "lib/history/records.h"
#include "lib/sync/context.h"
#include "lib/sync/listing.h"

namespace muster::sync {

// Lists a repository's runs into the store, the newest first. The windows of time that are yet to
// be read are kept there too, so that a sync can stop at any point.
//
// It reads a window's first page, and then narrows the window to what is older. Page numbers would
// shift when a run is deleted, and end at 1,000 results.
class RunLister {
 public:
  static constexpr history::Time kNoEnd = std::numeric_limits<history::Time>::max();

  explicit RunLister(Context& context) : context_(context) {}

  // Queues the runs that were created from `first` to `last`, both included.
  absl::Status Queue(history::Time first, history::Time last);

  // The end of the latest window that this sync is to read, if there is any.
  absl::StatusOr<std::optional<history::Time>> Newest();

  // Reads a page of that window.
  absl::Status ListNext();

 private:
  struct Window {
    std::string key;
    history::Time first = 0;
    history::Time last = 0;
    bool is_numbered_page = false;  // Then `key` is its query.
  };

  absl::StatusOr<std::optional<Window>> NextWindow();
  absl::Status Drop(const Window& window);
  // Returns when they were created, for those of which that is credible.
  absl::StatusOr<std::vector<history::Time>> StoreRuns(const Window& window,
                                                       const Listing& listing);
  absl::Status QueueRest(const Window& window, std::span<const history::Time> listed,
                         int64_t total);
  absl::Status QueuePages(const Window& window, int64_t total);

  Context& context_;
};

}  // namespace muster::sync

#endif  // MUSTER_LIB_SYNC_RUN_LISTER_H_

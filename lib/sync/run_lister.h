#ifndef MUSTER_LIB_SYNC_RUN_LISTER_H_
#define MUSTER_LIB_SYNC_RUN_LISTER_H_

#include <cstdint>
#include <optional>
#include <string>
#include <utility>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "lib/history/records.h"
#include "lib/history/store.h"
#include "lib/sync/client.h"

namespace muster::sync {

// Lists a repository's runs into a store. The pages that are yet to be read are kept there too, so
// that a sync can stop at any point.
class RunLister {
 public:
  // `runs_url` ends in /actions/runs.
  RunLister(std::string runs_url, Client& client, history::Store& store, Surroundings& surroundings)
      : runs_url_(std::move(runs_url)),
        client_(client),
        store_(store),
        surroundings_(surroundings) {}

  // Queues the runs that were created from `first` to `last`, both included. 0 is no limit.
  absl::Status Queue(history::Time first, history::Time last);

  // The latest time that a queued page can hold, if there is any.
  absl::StatusOr<std::optional<history::Time>> Newest();

  // Reads that page.
  absl::Status ListNext();

 private:
  struct Task {
    std::string url;
    history::Time first = 0;
    history::Time last = 0;
    history::Time newest = 0;
    bool is_first_page = false;
  };
  struct Listing {
    std::string etag;
    std::string next;
    int64_t total = 0;
    history::Time oldest = 0;
    history::Time newest = 0;
  };

  absl::StatusOr<std::optional<Task>> NextTask();
  absl::StatusOr<Listing> Remembered(const std::string& url);
  absl::StatusOr<Listing> StoreRuns(const std::string& url, const Page& page);
  absl::Status QueueRest(const Task& task, const Listing& listing);

  std::string runs_url_;
  Client& client_;
  history::Store& store_;
  Surroundings& surroundings_;
};

}  // namespace muster::sync

#endif  // MUSTER_LIB_SYNC_RUN_LISTER_H_

#ifndef MUSTER_LIB_SYNC_JOB_FETCHER_H_
#define MUSTER_LIB_SYNC_JOB_FETCHER_H_

#include <cstdint>
#include <set>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "lib/sync/listing.h"

namespace muster::sync {

// Fetches the jobs of the listed runs, and why those that were cancelled were. What GitHub does not
// serve is put off to the end of the next sync, so that it holds up nothing else.
class JobFetcher {
 public:
  explicit JobFetcher(Context& context) : context_(context) {}

  // The newest run that lacks its jobs, or zero.
  absl::StatusOr<int64_t> NextRun();
  absl::Status FetchJobs(int64_t run);

  // A cancelled job that lacks its reason, or zero.
  absl::StatusOr<int64_t> NextToExplain();
  absl::Status Explain(int64_t job);

  // Tries again what earlier syncs put off.
  absl::Status RetryPutOff();

  bool may_read_checks() const { return may_read_checks_; }

 private:
  // False if some of them could not be read.
  absl::StatusOr<bool> StoreJobs(int64_t run);
  // Passes on a failure that ends the sync.
  absl::Status Tolerate(const absl::Status& failure);

  Context& context_;
  std::set<int64_t> tried_runs_;
  std::set<int64_t> tried_jobs_;
  int failures_in_a_row_ = 0;
  bool may_read_checks_ = true;
};

}  // namespace muster::sync

#endif  // MUSTER_LIB_SYNC_JOB_FETCHER_H_

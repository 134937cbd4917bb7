// Fetches the jobs of the listed runs, and the annotations that say why a job was cancelled.

#ifndef MUSTER_LIB_SYNC_JOB_FETCHER_H_
#define MUSTER_LIB_SYNC_JOB_FETCHER_H_

#include <cstdint>
#include <set>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "lib/sync/listing.h"

namespace muster::sync {

// A request that GitHub fails to serve is retried at the end of the next sync, so it blocks
// nothing.
class JobFetcher {
 public:
  explicit JobFetcher(Context& context) : context_(context) {}

  // Returns the newest run that lacks its jobs, or zero.
  absl::StatusOr<int64_t> NextRun();
  absl::Status FetchJobs(int64_t run);

  // Returns a cancelled job whose annotations have not been fetched, or zero.
  absl::StatusOr<int64_t> NextToExplain();
  absl::Status Explain(int64_t job);

  // Retries the requests that failed in earlier syncs.
  absl::Status RetryDeferred();

  bool may_read_checks() const { return may_read_checks_; }

 private:
  // Returns false if some of the run's jobs could not be read.
  absl::StatusOr<bool> StoreJobs(int64_t run);
  // Returns the failure if it should end the sync, and otherwise OK.
  absl::Status Tolerate(const absl::Status& failure);

  Context& context_;
  std::set<int64_t> tried_runs_;
  std::set<int64_t> tried_jobs_;
  int failures_in_a_row_ = 0;
  bool may_read_checks_ = true;
};

}  // namespace muster::sync

#endif  // MUSTER_LIB_SYNC_JOB_FETCHER_H_

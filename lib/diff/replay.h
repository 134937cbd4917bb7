// Compares how often each job would run over recent commits, before and after a change.

#ifndef MUSTER_LIB_DIFF_REPLAY_H_
#define MUSTER_LIB_DIFF_REPLAY_H_

#include <optional>
#include <vector>

#include "lib/plan/job.h"
#include "lib/plan/replay.h"

namespace muster::diff {

struct Replay {
  struct Change {
    plan::Replay::Count before;
    plan::Replay::Count after;
  };
  // The fraction of the commits that start a job.
  struct Shares {
    double before = 0;
    double after = 0;
  };

  // Returns the jobs whose counts differ, the largest difference first. Both counts are named.
  std::vector<Change> Changes() const;
  // Returns nothing if, on either side, whether the job runs depends on an unknown.
  std::optional<Shares> SharesOf(const plan::Job& old_job, const plan::Job& new_job) const;

  plan::Replay before;
  plan::Replay after;
};

}  // namespace muster::diff

#endif  // MUSTER_LIB_DIFF_REPLAY_H_

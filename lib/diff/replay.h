#ifndef MUSTER_LIB_DIFF_REPLAY_H_
#define MUSTER_LIB_DIFF_REPLAY_H_

#include <optional>
#include <vector>

#include "lib/plan/job.h"
#include "lib/plan/replay.h"

namespace muster::diff {

// The same commits, replayed before and after a change.
struct Replay {
  struct Change {
    plan::Replay::Count before;
    plan::Replay::Count after;
  };
  // The parts of all commits that start a job.
  struct Shares {
    double before = 0;
    double after = 0;
  };

  // The jobs whose counts differ, those that differ most first. Both counts have the names.
  std::vector<Change> Changes() const;
  // Nothing if an unknown leaves open how much more or less often the job runs.
  std::optional<Shares> SharesOf(const plan::Job& old_job, const plan::Job& new_job) const;

  plan::Replay before;
  plan::Replay after;
};

}  // namespace muster::diff

#endif  // MUSTER_LIB_DIFF_REPLAY_H_

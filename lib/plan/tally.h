#ifndef MUSTER_LIB_PLAN_TALLY_H_
#define MUSTER_LIB_PLAN_TALLY_H_

#include "lib/plan/job.h"

namespace muster::plan {

// Jobs by status. A matrix that is not known is counted apart, since it may be any number of jobs.
struct Tally {
  void Add(const Job& job) {
    if (job.unexpanded) {
      ++unexpanded;
    } else if (job.status == Status::kSkipped) {
      ++skipped;
    } else {
      ++(job.status == Status::kRuns ? runs : depends);
    }
  }

  static Tally Of(const SharedJobs& jobs) {
    Tally tally;
    for (const Job& job : jobs) tally.Add(job);
    return tally;
  }

  int jobs() const { return runs + depends; }

  int runs = 0;
  int depends = 0;
  int skipped = 0;
  int unexpanded = 0;
};

}  // namespace muster::plan

#endif  // MUSTER_LIB_PLAN_TALLY_H_

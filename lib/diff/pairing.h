// Decides which job after a change is the same job as one before it.

#ifndef MUSTER_LIB_DIFF_PAIRING_H_
#define MUSTER_LIB_DIFF_PAIRING_H_

#include <utility>
#include <vector>

#include "lib/plan/job.h"

namespace muster::diff {

using Jobs = std::vector<const plan::Job*>;

struct Pairing {
  std::vector<std::pair<const plan::Job*, const plan::Job*>> pairs;
  Jobs only_before;
  Jobs only_after;
};

// Pairs the jobs of one scenario by identity. Rows that are written out in full have no key, so
// they pair by equality and then by a unique best match. What is left pairs by check name. Swapping
// the sides swaps the result.
Pairing PairJobs(const Jobs& before, const Jobs& after);

}  // namespace muster::diff

#endif  // MUSTER_LIB_DIFF_PAIRING_H_

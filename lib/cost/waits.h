#ifndef MUSTER_LIB_COST_WAITS_H_
#define MUSTER_LIB_COST_WAITS_H_

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "lib/cost/attempts.h"

namespace muster::cost {

// A job that ends some runs.
struct LastJob {
  std::string name;
  int64_t runs = 0;
  std::optional<int64_t> median_lead;  // Over the job before it. Absent if it is always alone.
};

// How long a workflow takes on an event, over the runs that passed at their first attempt.
struct Wait {
  std::string repository;
  std::string workflow;
  std::string event;  // Empty if the records do not say.
  int64_t runs = 0;
  int64_t median = 0;
  int64_t p90 = 0;
  std::vector<LastJob> last;  // The most frequent first.
};

// Those with the most waiting in all come first.
std::vector<Wait> FindWaits(const Attempts& attempts);

}  // namespace muster::cost

#endif  // MUSTER_LIB_COST_WAITS_H_

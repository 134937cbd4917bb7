#ifndef MUSTER_LIB_COST_UNSERVED_H_
#define MUSTER_LIB_COST_UNSERVED_H_

#include <cstdint>
#include <string>
#include <vector>

#include "absl/time/civil_time.h"
#include "lib/cost/ledger.h"

namespace muster::cost {

// A job that keeps waiting for a runner that does not come.
struct Unserved {
  const Series* series = nullptr;
  std::string runner;  // Empty if the records do not say.
  int64_t count = 0;
  absl::CivilDay since;
};

// The most frequent first.
std::vector<Unserved> FindNeverStarting(const Ledger& ledger);

}  // namespace muster::cost

#endif  // MUSTER_LIB_COST_UNSERVED_H_

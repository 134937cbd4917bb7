#ifndef MUSTER_LIB_COST_HANGS_H_
#define MUSTER_LIB_COST_HANGS_H_

#include <cstdint>
#include <optional>
#include <vector>

#include "lib/cost/ledger.h"

namespace muster::cost {

// A job that is usually quick, and sometimes runs to its limit.
struct Hang {
  std::vector<const Entry*> kills;
  int64_t longest_success = 0;
  int limit_minutes = 0;  // To propose. No run that passed comes near it.
};

std::optional<Hang> FindHang(const Series& series);

}  // namespace muster::cost

#endif  // MUSTER_LIB_COST_HANGS_H_

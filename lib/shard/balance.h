#ifndef MUSTER_LIB_SHARD_BALANCE_H_
#define MUSTER_LIB_SHARD_BALANCE_H_

#include <cstdint>
#include <span>
#include <vector>

namespace muster::shard {

// Gives each weight a bin from 0 to `bins` - 1, so that the heaviest bin is as light as a bounded
// search can make it. `weights` must be positive and in falling order. No bin stays empty while
// another has two, and the result depends on nothing but the arguments.
std::vector<int> Balance(std::span<const int64_t> weights, int bins);

// No split can have a heaviest bin lighter than this.
int64_t LowerBound(std::span<const int64_t> weights, int bins);

}  // namespace muster::shard

#endif  // MUSTER_LIB_SHARD_BALANCE_H_

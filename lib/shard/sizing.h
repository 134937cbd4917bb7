#ifndef MUSTER_LIB_SHARD_SIZING_H_
#define MUSTER_LIB_SHARD_SIZING_H_

#include <cstdint>
#include <span>
#include <vector>

#include "lib/shard/suite.h"

namespace muster::shard {

// Gives each weight a bin from 0 to `bins` - 1, so that the heaviest bin is as light as a bounded
// search can make it. `weights` must be positive and in falling order. No bin stays empty while
// another has two, and the result depends on nothing but the arguments.
std::vector<int> Balance(std::span<const int64_t> weights, int bins);

// No split can have a heaviest bin lighter than this.
int64_t LowerBound(std::span<const int64_t> weights, int bins);

// How a shard's job runs, and how long it may take.
struct Budget {
  double target_seconds = 0;  // More than the set-up.
  double setup_seconds = 0;
  int workers = 1;
};

// The fewest shards that could fit this much work, were it to divide evenly.
int64_t FewestShards(double work_seconds, const Budget& budget);

// The runner time that splitting adds: each further job sets up again.
double ExtraSeconds(int64_t shards, const Budget& budget);

double JobSeconds(const Shard& shard, const Budget& budget);

struct Sizing {
  Split split;
  double longest_job_seconds = 0;
  bool fits = false;
  std::vector<const Suite::Test*> too_long;  // Tests that exceed the target on their own.
};

// Finds the fewest shards whose real split fits. If none does, the fewest that come as close as
// any.
Sizing ChooseShards(const Suite& suite, const Budget& budget);

// How the given number of shards does.
Sizing TryShards(const Suite& suite, int count, const Budget& budget);

}  // namespace muster::shard

#endif  // MUSTER_LIB_SHARD_SIZING_H_

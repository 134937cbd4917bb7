// Balances weights over shards, and chooses how many shards fit a time limit.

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

// Returns a weight that the heaviest bin of every split must reach.
int64_t LowerBound(std::span<const int64_t> weights, int bins);

// How a shard's job runs, and how long it may take.
struct Budget {
  double target_seconds = 0;  // More than the set-up.
  double setup_seconds = 0;
  int workers = 1;
};

// Returns the fewest shards that could fit this much work if it divided evenly.
int64_t FewestShards(double work_seconds, const Budget& budget);

// Returns the runner time that splitting adds: each further job sets up again.
double ExtraSeconds(int64_t shards, const Budget& budget);

double JobSeconds(const Shard& shard, const Budget& budget);

struct Sizing {
  Split split;
  double longest_job_seconds = 0;
  bool fits = false;
  std::vector<const Suite::Test*> too_long;  // Tests that exceed the target on their own.
};

// Finds the fewest shards whose real split fits the target. If no split fits, finds the fewest that
// come closest.
Sizing ChooseShards(const Suite& suite, const Budget& budget);

// Splits the suite into `count` shards, and checks the result against the budget.
Sizing TryShards(const Suite& suite, int count, const Budget& budget);

}  // namespace muster::shard

#endif  // MUSTER_LIB_SHARD_SIZING_H_

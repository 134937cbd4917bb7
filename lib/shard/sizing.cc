#include "lib/shard/sizing.h"

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <queue>
#include <utility>
#include <vector>

#include "lib/plan/limits.h"
#include "lib/shard/durations.h"
#include "lib/shard/suite.h"

namespace muster::shard {

int64_t FewestShards(double work_seconds, const Budget& budget) {
  const double room = (budget.target_seconds - budget.setup_seconds) * budget.workers;
  return static_cast<int64_t>(std::clamp(std::ceil(work_seconds / room), 1.0, 1e9));
}

double ExtraSeconds(int64_t shards, const Budget& budget) {
  return static_cast<double>(shards - 1) * budget.setup_seconds;
}

double JobSeconds(const Shard& shard, const Budget& budget) {
  if (budget.workers == 1) return budget.setup_seconds + Seconds(shard.time);
  // Each test goes to the worker that is free first, the longest tests first.
  std::vector<Micros> times = shard.times;
  std::ranges::sort(times, std::greater());
  std::priority_queue free_at(std::greater(), std::vector<Micros>(budget.workers));
  Micros end = 0;
  for (const Micros time : times) {
    const Micros done = free_at.top() + time;
    free_at.pop();
    free_at.push(done);
    end = std::max(end, done);
  }
  return budget.setup_seconds + Seconds(end);
}

Sizing TryShards(const Suite& suite, int count, const Budget& budget) {
  Sizing sizing{suite.SplitInto(count)};
  for (const Shard& shard : sizing.split.shards)
    sizing.longest_job_seconds = std::max(sizing.longest_job_seconds, JobSeconds(shard, budget));
  sizing.fits = sizing.longest_job_seconds <= budget.target_seconds;
  for (const Suite::Test& test : suite.tests()) {
    if (budget.setup_seconds + Seconds(test.time) > budget.target_seconds)
      sizing.too_long.push_back(&test);
  }
  std::ranges::stable_sort(sizing.too_long, std::greater(), &Suite::Test::time);
  return sizing;
}

Sizing ChooseShards(const Suite& suite, const Budget& budget) {
  int most = static_cast<int>(std::clamp<size_t>(suite.units(), 1, plan::kMaxMatrixJobs));
  Sizing best = TryShards(suite, most, budget);
  Budget reachable = budget;
  reachable.target_seconds = std::max(budget.target_seconds, best.longest_job_seconds);
  int fewest =
      static_cast<int>(std::min<int64_t>(FewestShards(Seconds(suite.total()), reachable), most));
  // The even split nearly always fits, so it is tried before the range is halved.
  for (int count = fewest; fewest < most; count = (fewest + most) / 2) {
    Sizing tried = TryShards(suite, count, budget);
    if (tried.longest_job_seconds > reachable.target_seconds) {
      fewest = count + 1;
    } else {
      most = count;
      best = std::move(tried);
    }
  }
  return best;
}

}  // namespace muster::shard

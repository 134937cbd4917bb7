#include "lib/shard/sizing.h"

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <numeric>
#include <queue>
#include <span>
#include <utility>
#include <vector>

#include "lib/base/containers.h"
#include "lib/plan/limits.h"
#include "lib/shard/durations.h"
#include "lib/shard/suite.h"

namespace muster::shard {
namespace {

// The limits are in steps, not seconds, so that slow and fast runners compute the same split.
constexpr int64_t kExchangeSteps = 30'000'000;
constexpr int64_t kSearchSteps = 3'000'000;
constexpr size_t kMostItemsToSearch = 64;

struct Bin {
  int64_t load = 0;
  std::vector<size_t> items;  // Ascending, so the heaviest comes first.
};

std::vector<Bin> LongestFirst(std::span<const int64_t> weights, int count) {
  std::vector<Bin> bins(count);
  std::priority_queue<std::pair<int64_t, int>, std::vector<std::pair<int64_t, int>>, std::greater<>>
      lightest;
  for (int bin = 0; bin < count; ++bin) lightest.emplace(0, bin);
  for (size_t item = 0; item < weights.size(); ++item) {
    const int bin = lightest.top().second;
    lightest.pop();
    bins[bin].items.push_back(item);
    lightest.emplace(bins[bin].load += weights[item], bin);
  }
  return bins;
}

void Move(size_t item, int64_t weight, Bin& from, Bin& to) {
  from.items.erase(std::ranges::lower_bound(from.items, item));
  to.items.insert(std::ranges::lower_bound(to.items, item), item);
  from.load -= weight;
  to.load += weight;
}

// Makes the move or swap that best evens out two bins. Returns false if none helps.
bool Exchange(std::span<const int64_t> weights, Bin& heavy, Bin& light) {
  const int64_t gap = heavy.load - light.load;
  const auto returned = [&](size_t position) {
    return position < light.items.size() ? weights[light.items[position]] : 0;
  };
  int64_t best = gap;
  std::pair<size_t, size_t> choice;
  size_t position = 0;
  for (const size_t item : heavy.items) {
    while (position < light.items.size() && 2 * (weights[item] - returned(position)) < gap)
      ++position;
    for (const size_t candidate : {position, position - std::min<size_t>(position, 1)}) {
      const int64_t new_gap = std::abs(gap - 2 * (weights[item] - returned(candidate)));
      if (new_gap >= best) continue;
      best = new_gap;
      choice = {item, candidate};
    }
  }
  if (best == gap) return false;
  if (choice.second < light.items.size())
    Move(light.items[choice.second], returned(choice.second), light, heavy);
  Move(choice.first, weights[choice.first], heavy, light);
  return true;
}

void ExchangeWhileItHelps(std::span<const int64_t> weights, int64_t bound, std::vector<Bin>& bins) {
  int64_t steps = 0;
  for (bool helped = true; helped && steps < kExchangeSteps;) {
    std::ranges::stable_sort(bins, {}, &Bin::load);
    Bin& heavy = bins.back();
    helped = false;
    for (size_t i = 0; i + 1 < bins.size() && !helped && heavy.load > bound; ++i) {
      steps += std::ssize(bins) + std::ssize(heavy.items) + std::ssize(bins[i].items);
      helped = Exchange(weights, heavy, bins[i]);
    }
  }
}

// Branch and bound. With few items, the best split can be several exchanges away.
class Search {
 public:
  Search(std::span<const int64_t> weights, int bins, int64_t to_beat, std::vector<int>& best)
      : weights_(weights),
        bound_(LowerBound(weights, bins)),
        to_beat_(to_beat),
        loads_(bins),
        current_(weights.size()),
        best_(best) {}

  void Place(size_t item) {
    if (item == weights_.size()) {
      if (Contains(loads_, 0) || std::ranges::max(loads_) >= to_beat_) return;
      to_beat_ = std::ranges::max(loads_);
      best_ = current_;
      return;
    }
    for (auto load = loads_.begin();
         load != loads_.end() && to_beat_ > bound_ && ++steps_ < kSearchSteps; ++load) {
      if (*load + weights_[item] >= to_beat_ || std::find(loads_.begin(), load, *load) != load)
        continue;
      current_[item] = static_cast<int>(load - loads_.begin());
      *load += weights_[item];
      Place(item + 1);
      *load -= weights_[item];
    }
  }

 private:
  std::span<const int64_t> weights_;
  int64_t bound_;
  int64_t to_beat_;
  std::vector<int64_t> loads_;
  std::vector<int> current_;
  std::vector<int>& best_;
  int64_t steps_ = 0;
};

}  // namespace

int64_t LowerBound(std::span<const int64_t> weights, int bins) {
  if (weights.empty()) return 0;
  const int64_t total = std::accumulate(weights.begin(), weights.end(), int64_t{0});
  // Of the heaviest `bins` + 1 items, two must share a bin.
  const int64_t pair = std::ssize(weights) > bins ? weights[bins - 1] + weights[bins] : 0;
  return std::max({(total + bins - 1) / bins, weights.front(), pair});
}

std::vector<int> Balance(std::span<const int64_t> weights, int bins) {
  std::vector<Bin> filled = LongestFirst(weights, bins);
  ExchangeWhileItHelps(weights, LowerBound(weights, bins), filled);
  std::ranges::stable_sort(filled, std::greater(), &Bin::load);
  std::vector<int> assignment(weights.size());
  for (int bin = 0; bin < bins; ++bin) {
    for (const size_t item : filled[bin].items) assignment[item] = bin;
  }
  if (weights.size() <= kMostItemsToSearch)
    Search(weights, bins, filled.front().load, assignment).Place(0);
  return assignment;
}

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

#include "lib/shard/suite.h"

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/container/flat_hash_set.h"
#include "lib/base/containers.h"
#include "lib/shard/durations.h"
#include "lib/shard/sizing.h"

namespace muster::shard {
namespace {

constexpr Micros kUntimed = -1;

std::string_view FileOf(std::string_view id) { return id.substr(0, id.find("::")); }

// A file's tests may rely on their order, if they stay together.
void SortAndDropRepeats(std::vector<std::string>& ids, bool keep_order_in_files) {
  if (keep_order_in_files) {
    absl::flat_hash_set<std::string> seen;
    std::erase_if(ids, [&](const std::string& id) { return !seen.insert(id).second; });
    std::ranges::stable_sort(ids, {}, FileOf);
  } else {
    std::ranges::sort(ids);
    ids.erase(std::ranges::unique(ids).begin(), ids.end());
  }
}

// Returns the end of the tests that share a file with the one at `begin`.
size_t EndOfFile(std::span<const Suite::Test> tests, size_t begin) {
  size_t end = begin + 1;
  while (end < tests.size() && FileOf(tests[end].id) == FileOf(tests[begin].id)) ++end;
  return end;
}

std::optional<Micros> MeanOf(std::span<const Suite::Test> tests) {
  Micros sum = 0;
  int64_t count = 0;
  for (const Suite::Test& test : tests) {
    sum += std::max<Micros>(test.time, 0);
    count += test.time == kUntimed ? 0 : 1;
  }
  return count == 0 ? std::nullopt : std::optional(sum / count);
}

}  // namespace

Suite::Suite(std::vector<std::string> ids, const Durations& durations, bool keep_files_together) {
  SortAndDropRepeats(ids, keep_files_together);
  tests_.reserve(ids.size());
  for (std::string& id : ids) {
    const Micros time = durations.Find(id).value_or(kUntimed);
    tests_.push_back({std::move(id), time});
  }

  const Micros suite_mean = MeanOf(tests_).value_or(kSecond);
  for (size_t begin = 0, end = 0; begin < tests_.size(); begin = end) {
    end = EndOfFile(tests_, begin);
    const Micros estimate =
        MeanOf(std::span(tests_).subspan(begin, end - begin)).value_or(suite_mean);
    for (size_t i = begin; i < end; ++i) {
      estimated_ += tests_[i].time == kUntimed ? 1 : 0;
      if (tests_[i].time == kUntimed) tests_[i].time = estimate;
      total_ += tests_[i].time;
      if (i == begin || !keep_files_together) units_.push_back({i});
      units_.back().end = i + 1;
      // Tests that took no time are still spread evenly.
      units_.back().weight += std::max<Micros>(tests_[i].time, 1);
    }
  }
  std::ranges::stable_sort(units_, std::greater(), &Unit::weight);
}

Split Suite::SplitInto(int count) const {
  const std::vector<Micros> weights = Mapped(units_, &Unit::weight);
  const std::vector<int> bins = Balance(weights, count);
  std::vector<int> shard_of(tests_.size());
  for (size_t unit = 0; unit < units_.size(); ++unit) {
    for (size_t i = units_[unit].begin; i < units_[unit].end; ++i) shard_of[i] = bins[unit];
  }
  Split split{std::vector<Shard>(count)};
  for (size_t i = 0; i < tests_.size(); ++i) {
    Shard& shard = split.shards[shard_of[i]];
    shard.tests.emplace_back(tests_[i].id);
    shard.time += tests_[i].time;
    shard.times.push_back(tests_[i].time);
  }
  split.lower_bound = std::min(LowerBound(weights, count), split.longest());
  return split;
}

}  // namespace muster::shard

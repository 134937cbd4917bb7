#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <limits>
#include <map>
#include <memory>
#include <random>
#include <set>
#include <span>
#include <string>
#include <vector>

#include "absl/strings/str_cat.h"
#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "lib/base/source.h"
#include "lib/shard/durations.h"
#include "lib/shard/junit.h"
#include "lib/shard/sizing.h"
#include "lib/shard/suite.h"

namespace muster::shard {
namespace {

int64_t Heaviest(std::span<const int64_t> weights, std::span<const int> bins) {
  std::map<int, int64_t> loads;
  for (size_t i = 0; i < weights.size(); ++i) loads[bins[i]] += weights[i];
  return std::ranges::max_element(loads, {}, [](const auto& it) { return it.second; })->second;
}

int64_t BestByTryingAll(std::span<const int64_t> weights, int count, std::vector<int> bins = {}) {
  if (bins.size() == weights.size()) return Heaviest(weights, bins);
  int64_t best = std::numeric_limits<int64_t>::max();
  for (bins.push_back(0); bins.back() < count; ++bins.back())
    best = std::min(best, BestByTryingAll(weights, count, bins));
  return best;
}

TEST(Balance, IsOptimalForFewItemsAndLeavesNoBinEmpty) {
  for (int seed = 0; seed < 150; ++seed) {
    std::mt19937 random(seed);
    std::vector<int64_t> weights(1 + random() % 7);
    for (int64_t& weight : weights) weight = 1 + static_cast<int64_t>(random() % 40);
    std::ranges::sort(weights, std::greater());
    const int count = 1 + seed % 3;
    const std::vector<int> bins = Balance(weights, count);
    EXPECT_EQ(Heaviest(weights, bins), BestByTryingAll(weights, count)) << seed;
    EXPECT_LE(LowerBound(weights, count), Heaviest(weights, bins)) << seed;
    EXPECT_EQ(std::set(bins.begin(), bins.end()).size(), std::min<size_t>(count, weights.size()))
        << seed;
  }
}

TEST(Suite, EachTestIsOnOneShardWhateverItsPlaceInTheList) {
  for (int seed = 0; seed < 20; ++seed) {
    std::mt19937 random(seed);
    std::vector<std::string> ids;
    std::string timings = R"({"gone.py::t": 500)";
    for (int i = 0; i < 200; ++i) {
      ids.push_back(absl::StrCat("f", i % 9, ".py::t[", i, "]"));
      if (i % 4 != 0) absl::StrAppend(&timings, ", \"", ids.back(), "\": ", random() % 5);
    }
    Durations durations;
    ASSERT_TRUE(durations.Add(SourceFile("d.json", timings + "}")).ok());
    std::vector<std::string> ran;
    for (int index = 0; index < 7; ++index) {
      std::ranges::shuffle(ids, random);
      const Suite suite(ids, durations, /*keep_files_together=*/seed % 2 == 0);
      const Split split = suite.SplitInto(7);
      ran.insert(ran.end(), split.shards[index].tests.begin(), split.shards[index].tests.end());
    }
    EXPECT_THAT(ran, ::testing::UnorderedElementsAreArray(ids));
  }
}

TEST(JunitName, LeavesParametersAlone) {
  EXPECT_EQ(JunitName("a/b.py::C::d[x/y.py::z]"), "a.b.C.d[x/y.py::z]");
}

}  // namespace
}  // namespace muster::shard

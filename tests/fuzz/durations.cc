#include "lib/shard/durations.h"

#include <algorithm>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "lib/base/source.h"
#include "lib/shard/collected.h"
#include "lib/shard/suite.h"
#include "tests/fuzz/target.h"  // What this defines.

namespace muster::testing {

// The input is read as durations and as a list of tests.
bool HoldsFor(const std::string& input) {
  const SourceFile file("input", input);
  shard::Durations durations;
  std::vector<std::string> tests = durations.Add(file).ok()
                                       ? durations.Tests([](const std::string&) { return true; })
                                       : std::vector<std::string>();
  if (tests.empty()) tests = shard::ReadCollected(file).value_or(tests);
  const shard::Suite suite(tests, durations, /*keep_files_together=*/input.size() % 2 == 0);
  std::multiset<std::string_view> ran;
  for (const shard::Shard& shard : suite.SplitInto(3).shards)
    ran.insert(shard.tests.begin(), shard.tests.end());
  return std::ranges::all_of(tests, [&](const std::string& test) { return ran.count(test) == 1; });
}

}  // namespace muster::testing

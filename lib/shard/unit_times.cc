#include "lib/shard/unit_times.h"

#include <algorithm>
#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <utility>

#include "lib/shard/durations.h"
#include "re2/re2.h"

namespace muster::shard {

void AddTo(Micros& sum, Micros time) {
  if (time != kSkipped) sum = std::max<Micros>(sum, 0) + time;
}

void UnitTimes::AddToUnit(std::string_view unit, Micros time) {
  AddTo(units_.try_emplace(unit, kSkipped).first->second, time);
}

void UnitTimes::AddTest(std::string_view unit, std::string_view name, Micros time) {
  static const LazyRE2 kGoTest = {R"(((?:Test|Fuzz|Benchmark|Example)[^/ ]*)(?:/.*)?)"};
  longest_test_ = std::max(longest_test_, time);
  std::string_view parent;
  if (!RE2::FullMatch(name, *kGoTest, &parent)) {
    AddToUnit(unit, time);
  } else if (GoTest& test = go_tests_[{unit, parent}]; parent == name) {
    AddTo(test.own, time);
  } else {
    test.longest_subtest = std::max(test.longest_subtest, time);
  }
}

void UnitTimes::Close(std::optional<Micros> suite_time) {
  for (const auto& [key, test] : std::exchange(go_tests_, {}))
    AddToUnit(key.first, std::max(test.own, test.longest_subtest));
  // A suite that is shorter than a test of its own did not run, as when Go takes it from its cache.
  constexpr Micros kRounding = kSecond / 100;
  if (suite_time.value_or(0) == 0 || suite_time.value_or(0) + kRounding < longest_test_ ||
      units_.contains(""))
    return;
  Micros rest = suite_time.value_or(0);
  int64_t ran = 0;
  for (const auto& [unit, time] : units_) {
    if (time == kSkipped) continue;
    rest -= time;
    ++ran;
  }
  // Files that ran at once in a suite may be on different shards next time.
  if (ran == 0 || (rest < 0 && ran > 1)) return;
  for (auto& [unit, time] : units_) {
    if (time != kSkipped) time += rest / ran;
  }
}

void UnitTimes::Add(UnitTimes inner) {
  if (inner.units_.size() > units_.size()) std::swap(units_, inner.units_);
  for (const auto& [unit, time] : inner.units_) AddToUnit(unit, time);
  longest_test_ = std::max(longest_test_, inner.longest_test_);
}

std::map<std::string, Micros> UnitTimes::ByUnit() const {
  std::map<std::string, Micros> times(units_.begin(), units_.end());
  times.erase("");
  return times;
}

}  // namespace muster::shard

#include "lib/shard/durations.h"

#include <algorithm>
#include <cmath>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "absl/container/flat_hash_set.h"
#include "absl/status/status.h"
#include "absl/strings/ascii.h"
#include "lib/base/containers.h"
#include "lib/base/source.h"
#include "lib/base/status_macros.h"
#include "lib/shard/json_durations.h"
#include "lib/shard/junit.h"

namespace muster::shard {

std::optional<Micros> FromSeconds(double seconds) {
  constexpr double kMostSeconds = 1e6;
  if (std::isnan(seconds) || seconds < 0 || seconds > kMostSeconds) return std::nullopt;
  return std::llround(seconds * kSecond);
}

absl::Status Durations::Add(const SourceFile& file) {
  const auto note = [](Timing& timing, Micros time) {
    if (time == kSkipped) return;
    timing.sum += time;
    ++timing.count;
  };
  if (!absl::StripLeadingAsciiWhitespace(file.text()).starts_with('<')) {
    return ReadJsonDurations(file,
                             [&](std::string_view test, Micros time) { note(by_id_[test], time); });
  }
  ASSIGN_OR_RETURN(const std::vector<JunitCase> cases, ReadJunit(file));
  for (const JunitCase& test : cases) {
    auto& [timing, id] = by_junit_name_[test.name];
    note(timing, test.time);
    id = std::max(id, test.likely_id);
  }
  return absl::OkStatus();
}

std::optional<Micros> Durations::Find(const std::string& test) const {
  const auto by_id = by_id_.find(test);
  const auto by_name =
      by_junit_name_.empty() ? by_junit_name_.end() : by_junit_name_.find(JunitName(test));
  if (by_id == by_id_.end() && by_name == by_junit_name_.end()) return std::nullopt;
  const Timing a = by_id == by_id_.end() ? Timing() : by_id->second;
  const Timing b = by_name == by_junit_name_.end() ? Timing() : by_name->second.first;
  return (a.sum + b.sum) / std::max(a.count + b.count, 1);
}

std::vector<std::string> Durations::Tests() const {
  std::vector<std::string> tests = Mapped(by_id_, [](const auto& it) { return it.first; });
  if (by_junit_name_.empty()) return tests;
  absl::flat_hash_set<std::string> known;
  for (const std::string& test : tests) known.insert(JunitName(test));
  for (const auto& [name, entry] : by_junit_name_) {
    if (!known.contains(name)) tests.push_back(entry.second);
  }
  return tests;
}

}  // namespace muster::shard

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
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/strip.h"
#include "lib/base/containers.h"
#include "lib/base/source.h"
#include "lib/base/status_macros.h"
#include "lib/shard/json_durations.h"
#include "lib/shard/junit.h"

namespace muster::shard {

namespace {

// "./a/b/c" has "a/b/c", "b/c" and "c".
std::vector<std::string_view> EndingsOf(std::string_view path) {
  std::vector<std::string_view> endings = {absl::StripPrefix(path, "./")};
  while (absl::StrContains(endings.back(), '/'))
    endings.push_back(endings.back().substr(endings.back().find('/') + 1));
  return endings;
}

}  // namespace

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
  ASSIGN_OR_RETURN(const JunitReport report, ReadJunit(file));
  for (const JunitCase& test : report.cases) {
    auto& [timing, id] = by_junit_name_[test.name];
    note(timing, test.time);
    id = std::max(id, test.likely_id);
  }
  for (const auto& [unit, time] : report.units) {
    auto& [path, timing] = *by_unit_.try_emplace(unit).first;
    note(timing, time);
    for (const std::string_view ending : EndingsOf(path)) units_by_ending_[ending].insert(path);
  }
  prefixes_.insert(report.prefixes.begin(), report.prefixes.end());
  if (report.has_nameless) nameless_ = file.path();
  return absl::OkStatus();
}

// A list and a report may start their paths from different folders.
std::vector<const Durations::Timing*> Durations::TimingsOfUnit(std::string_view unit) const {
  const std::vector<std::string_view> endings = EndingsOf(unit);
  for (const std::string_view ending : endings) {
    const auto found = units_by_ending_.find(ending);
    if (found == units_by_ending_.end()) continue;
    std::vector<const Timing*> same;
    for (const std::string_view start : {"", "./"}) {
      if (const auto whole = by_unit_.find(absl::StrCat(start, ending)); whole != by_unit_.end())
        same.push_back(&whole->second);
    }
    if (!same.empty()) return same;
    if (ending == endings.front() && found->second.size() == 1)
      return {&by_unit_.find(*found->second.begin())->second};
  }
  return {};
}

std::optional<Micros> Durations::Find(const std::string& test) const {
  std::vector<const Timing*> timings;
  if (!by_unit_.empty()) timings = TimingsOfUnit(test);
  if (const auto found = by_id_.find(test); found != by_id_.end())
    timings.push_back(&found->second);
  const std::string name = by_junit_name_.empty() ? "" : JunitName(test);
  for (const std::string& prefix : prefixes_) {
    const auto found = by_junit_name_.find(prefix + name);
    if (found == by_junit_name_.end()) continue;
    timings.push_back(&found->second.first);
    if (prefix.empty()) break;
  }
  if (timings.empty()) return std::nullopt;
  Timing all;
  for (const Timing* timing : timings) all = {all.sum + timing->sum, all.count + timing->count};
  return all.sum / std::max(all.count, 1);
}

absl::Status Durations::CheckNamed() const {
  if (nameless_.empty()) return absl::OkStatus();
  return absl::InvalidArgumentError(nameless_ +
                                    " does not name the files of its tests; for jest-junit, set "
                                    "JEST_JUNIT_ADD_FILE_ATTRIBUTE=true");
}

std::vector<std::string> Durations::Tests() const {
  std::vector<std::string> tests = Mapped(by_id_, [](const auto& it) { return it.first; });
  for (const auto& [unit, timing] : by_unit_) tests.push_back(unit);
  if (by_junit_name_.empty()) return tests;
  absl::flat_hash_set<std::string> known;
  for (const std::string& test : tests) known.insert(JunitName(test));
  for (const auto& [name, entry] : by_junit_name_) {
    if (!known.contains(name)) tests.push_back(entry.second);
  }
  return tests;
}

}  // namespace muster::shard

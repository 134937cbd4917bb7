#include "lib/shard/durations.h"

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/container/flat_hash_set.h"
#include "absl/container/inlined_vector.h"
#include "absl/functional/function_ref.h"
#include "absl/status/status.h"
#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/strip.h"
#include "lib/base/containers.h"
#include "lib/base/json_file.h"
#include "lib/base/source.h"
#include "lib/base/status_macros.h"
#include "lib/base/wording.h"
#include "lib/shard/junit.h"
#include "re2/re2.h"
#include "simdjson.h"

namespace muster::shard {
namespace {

using simdjson::SUCCESS;

namespace dom = simdjson::dom;

class Reader {
 public:
  Reader(const SourceFile& file, absl::FunctionRef<void(std::string_view, Micros)> add)
      : file_(file), add_(add) {}

  absl::Status Read(dom::element root) const {
    dom::array list;
    dom::object object;
    if (root["tests"].get(list) == SUCCESS) return ReadReport(list);
    if (root.get(list) == SUCCESS) return ReadPairs(list);
    if (root.get(object) != SUCCESS) return Unrecognised();
    if (root["summary"].is_object())
      return absl::InvalidArgumentError(file_.path() +
                                        ": this report has only a summary, and no tests");
    for (const auto [test, seconds] : object) RETURN_IF_ERROR(Add(test, {seconds}));
    return absl::OkStatus();
  }

 private:
  absl::Status Unrecognised() const {
    return absl::InvalidArgumentError(
        file_.path() +
        ": this is neither pytest-split's file, JUnit XML nor pytest-json-report's output");
  }

  absl::Status ErrorAbout(std::string_view test, std::string_view message) const {
    const size_t offset = std::min(file_.text().find(JsonString(test)),
                                   file_.text().find(absl::StrCat("\"", test, "\"")));
    return absl::InvalidArgumentError(absl::StrCat(
        offset == std::string::npos ? file_.path() : Location::AtOffset(file_, offset).ToString(),
        ": ", message));
  }

  absl::Status Add(std::string_view test, const absl::InlinedVector<dom::element, 3>& stages,
                   bool skipped = false) const {
    if (test.empty() || test.find_first_of("\r\n") != std::string_view::npos)
      return ErrorAbout(test, "a test's id must be one line");
    Micros total = 0;
    for (const dom::element stage : stages) {
      double seconds = 0;
      const std::optional<Micros> time =
          stage.get(seconds) == SUCCESS ? FromSeconds(seconds) : std::nullopt;
      if (!time)
        return ErrorAbout(test, absl::StrCat("the duration of ", Quote(test), kNotADuration));
      total += *time;
    }
    add_(test, skipped || stages.empty() ? kSkipped : total);
    return absl::OkStatus();
  }

  absl::Status ReadPairs(dom::array pairs) const {
    for (const dom::element pair : pairs) {
      std::string_view test;
      dom::element seconds;
      if (pair.at(0).get(test) != SUCCESS || pair.at(1).get(seconds) != SUCCESS)
        return Unrecognised();
      RETURN_IF_ERROR(Add(test, {seconds}));
    }
    return absl::OkStatus();
  }

  absl::Status ReadReport(dom::array tests) const {
    for (const dom::element entry : tests) {
      std::string_view test;
      if (entry["nodeid"].get(test) != SUCCESS) return Unrecognised();
      absl::InlinedVector<dom::element, 3> stages;
      for (const char* stage : {"setup", "call", "teardown"}) {
        if (dom::element seconds; entry[stage]["duration"].get(seconds) == SUCCESS)
          stages.push_back(seconds);
      }
      std::string_view outcome;
      RETURN_IF_ERROR(
          Add(test, stages, entry["outcome"].get(outcome) == SUCCESS && outcome == "skipped"));
    }
    return absl::OkStatus();
  }

  const SourceFile& file_;
  absl::FunctionRef<void(std::string_view, Micros)> add_;
};

// Reads pytest-split's file, old or new, or pytest-json-report's output.
absl::Status ReadJsonDurations(const SourceFile& file,
                               absl::FunctionRef<void(std::string_view, Micros)> add) {
  dom::parser parser;
  dom::element root;
  const simdjson::error_code error = parser.parse(file.text()).get(root);
  if (error == SUCCESS) return Reader(file, add).Read(root);
  // simdjson does not say where a mistake is.
  RETURN_IF_ERROR(ParseJsonFile(file).status());
  return absl::InvalidArgumentError(
      absl::StrCat(file.path(), ": ", simdjson::error_message(error)));
}

// For "./a/b/c", returns "a/b/c", "b/c" and "c".
std::vector<std::string_view> EndingsOf(std::string_view path) {
  std::vector<std::string_view> endings = {absl::StripPrefix(path, "./")};
  while (absl::StrContains(endings.back(), '/'))
    endings.push_back(endings.back().substr(endings.back().find('/') + 1));
  return endings;
}

// Finds the file of a Python module. Each dot from `start` on is a slash or a part of a name.
std::optional<std::string> FindModule(std::string module, size_t start, PathExists exists) {
  for (size_t dot = module.find('.', start); dot != std::string::npos;
       dot = module.find('.', dot + 1)) {
    if (!exists(module.substr(0, dot))) continue;
    module[dot] = '/';
    if (auto file = FindModule(module, dot + 1, exists)) return file;
    module[dot] = '.';
  }
  return exists(module + ".py") ? std::optional(module + ".py") : std::nullopt;
}

}  // namespace

std::optional<Micros> FromSeconds(double seconds) {
  // No test takes 11 days, and sums of larger values in microseconds could overflow.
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

// A class name may start with a --junit-prefix, which is no folder.
std::string Durations::RealFile(const std::string& likely, PathExists exists) const {
  const std::string module = JunitName(likely);
  for (const std::string& prefix : prefixes_) {
    if (!module.starts_with(prefix)) continue;
    if (auto file = FindModule(module.substr(prefix.size()), 0, exists)) return *file;
  }
  return likely;
}

std::vector<std::string> Durations::Tests(PathExists exists) const {
  std::vector<std::string> tests = Mapped(by_id_, [](const auto& it) { return it.first; });
  for (const auto& [unit, timing] : by_unit_) tests.push_back(unit);
  if (by_junit_name_.empty()) return tests;
  absl::flat_hash_set<std::string> known;
  for (const std::string& test : tests) known.insert(JunitName(test));
  absl::flat_hash_map<std::string, std::string> real_files;
  for (const auto& [name, entry] : by_junit_name_) {
    const std::string& id = entry.second;
    const std::string likely = id.substr(0, id.find("::"));
    const auto [file, is_new] = real_files.try_emplace(likely);
    if (is_new) file->second = RealFile(likely, exists);
    const std::string test = file->second + id.substr(likely.size());
    if (known.insert(JunitName(test)).second) tests.push_back(test);
  }
  return tests;
}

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
  // Files that ran in parallel in a suite may be on different shards next time.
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

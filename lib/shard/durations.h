// Collects how long tests, files and packages took, from the reports of test runners.

#ifndef MUSTER_LIB_SHARD_DURATIONS_H_
#define MUSTER_LIB_SHARD_DURATIONS_H_

#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/functional/function_ref.h"
#include "absl/status/status.h"
#include "lib/base/source.h"

namespace muster::shard {

// Integers add up the same in any order, so every runner computes the same split.
using Micros = int64_t;

inline constexpr Micros kSecond = 1'000'000;

inline double Seconds(Micros time) { return static_cast<double>(time) / kSecond; }

// The time of a skipped test, which says nothing about how long the test takes.
inline constexpr Micros kSkipped = -1;

using PathExists = absl::FunctionRef<bool(const std::string&)>;

// How long tests took. Where several files time a test, their mean counts. One that was only ever
// skipped takes no time.
class Durations {
 public:
  // Reads pytest-split's file, JUnit XML or pytest-json-report's output. Errors name the location.
  absl::Status Add(const SourceFile& file);

  std::optional<Micros> Find(const std::string& test) const;

  // Returns the ids of all timed tests. For pytest's JUnit XML they are rebuilt from class names,
  // and `exists` tells which file or folder such a name stands for.
  std::vector<std::string> Tests(PathExists exists) const;
  // Fails if some tests have no name that their runner would take.
  absl::Status CheckNamed() const;

 private:
  struct Timing {
    Micros sum = 0;
    int count = 0;
  };

  std::vector<const Timing*> TimingsOfUnit(std::string_view unit) const;
  std::string RealFile(const std::string& likely, PathExists exists) const;

  absl::flat_hash_map<std::string, Timing> by_id_;
  std::map<std::string, Timing, std::less<>> by_unit_;
  absl::flat_hash_map<std::string_view, std::set<std::string_view>> units_by_ending_;
  std::set<std::string> prefixes_ = {""};
  std::string nameless_;  // A report whose tests name no file.
  absl::flat_hash_map<std::string, std::pair<Timing, std::string>>
      by_junit_name_;  // With the likely id.
};

// Returns nullopt if the number cannot be a test's duration.
std::optional<Micros> FromSeconds(double seconds);

// The end of the message for such a value.
inline constexpr std::string_view kNotADuration =
    " must be a number of seconds from 0 to 1,000,000";

// How long the files or packages in one <testsuite> took. It points into the names that it is
// given.
class UnitTimes {
 public:
  // An empty `unit` is for a test that has none.
  void AddTest(std::string_view unit, std::string_view name, Micros time);

  // Call this once, after adding everything in the suite. Only the suite's own time includes its
  // set-up, and shows whether its tests ran in parallel.
  void Close(std::optional<Micros> suite_time);

  // Adds a closed suite that is inside this one.
  void Add(UnitTimes inner);

  std::map<std::string, Micros> ByUnit() const;

 private:
  // A Go test's own time includes that of its subtests, unless they are parallel.
  struct GoTest {
    Micros own = kSkipped;
    Micros longest_subtest = kSkipped;
  };

  void AddToUnit(std::string_view unit, Micros time);

  std::map<std::string_view, Micros> units_;
  std::map<std::pair<std::string_view, std::string_view>, GoTest> go_tests_;  // By unit and name.
  Micros longest_test_ = 0;
};

// Adds `time` to `sum`, unless it is kSkipped. A sum of only skipped tests stays kSkipped.
void AddTo(Micros& sum, Micros time);

}  // namespace muster::shard

#endif  // MUSTER_LIB_SHARD_DURATIONS_H_

// A test suite with a measured or estimated time for each test, and its split into shards.

#ifndef MUSTER_LIB_SHARD_SUITE_H_
#define MUSTER_LIB_SHARD_SUITE_H_

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "lib/shard/durations.h"

namespace muster::shard {

struct Shard {
  // The tests are sorted by id, which keeps those of a file next to each other. With --by-file, a
  // file's tests keep their collected order.
  std::vector<std::string_view> tests;
  std::vector<Micros> times;
  Micros time = 0;
};

struct Split {
  Micros longest() const { return std::ranges::max(shards, {}, &Shard::time).time; }

  std::vector<Shard> shards;
  Micros lower_bound = 0;
};

// The tests to be run, each once and with a time.
class Suite {
 public:
  struct Test {
    std::string id;
    Micros time = 0;
  };

  // A test with no timing gets the mean of its file, or else of the suite.
  Suite(std::vector<std::string> ids, const Durations& durations, bool keep_files_together);

  // The split does not depend on the order of the ids. The result points into this suite.
  Split SplitInto(int count) const;

  const std::vector<Test>& tests() const { return tests_; }
  // Without any timing, all tests weigh the same and times mean nothing.
  bool is_timed() const { return estimated_ < std::ssize(tests_); }
  int64_t estimated() const { return estimated_; }
  Micros total() const { return total_; }
  // Returns the largest number of parts that the suite can be split into.
  size_t units() const { return units_.size(); }

 private:
  // Tests that stay together, as a range of `tests_`.
  struct Unit {
    size_t begin = 0;
    size_t end = 0;
    Micros weight = 0;
  };

  std::vector<Test> tests_;
  std::vector<Unit> units_;  // The heaviest first.
  int64_t estimated_ = 0;
  Micros total_ = 0;
};

}  // namespace muster::shard

#endif  // MUSTER_LIB_SHARD_SUITE_H_

#ifndef MUSTER_LIB_SHARD_UNIT_TIMES_H_
#define MUSTER_LIB_SHARD_UNIT_TIMES_H_

#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <utility>

#include "lib/shard/durations.h"

namespace muster::shard {

// How long the files or packages in one <testsuite> took. It points into the names that it is
// given.
class UnitTimes {
 public:
  // An empty `unit` is for a test that has none.
  void AddTest(std::string_view unit, std::string_view name, Micros time);

  // Call it once, after all that the suite holds is added. Only a suite's own time has its set-up,
  // and shows which of its tests ran at once.
  void Close(std::optional<Micros> suite_time);

  // Adds a closed suite that is inside this one.
  void Add(UnitTimes inner);

  std::map<std::string, Micros> ByUnit() const;

 private:
  // Its own time holds that of its subtests, unless they are parallel.
  struct GoTest {
    Micros own = kSkipped;
    Micros longest_subtest = kSkipped;
  };

  void AddToUnit(std::string_view unit, Micros time);

  std::map<std::string_view, Micros> units_;
  std::map<std::pair<std::string_view, std::string_view>, GoTest> go_tests_;  // By unit and name.
  Micros longest_test_ = 0;
};

// A sum stays `kSkipped` until a time is added that is not.
void AddTo(Micros& sum, Micros time);

}  // namespace muster::shard

#endif  // MUSTER_LIB_SHARD_UNIT_TIMES_H_

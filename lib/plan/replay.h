// How often the jobs of a scenario run, over the files that some commits changed.

#ifndef MUSTER_LIB_PLAN_REPLAY_H_
#define MUSTER_LIB_PLAN_REPLAY_H_

#include <cstdint>
#include <string>

#include "lib/base/containers.h"

namespace muster::plan {

struct Replay {
  struct Count {
    std::string workflow;
    std::string name;
    int runs = 0;
    int depends = 0;  // How often it depends on an unknown other than the changed files.
  };

  int64_t Total(int Count::* part) const {
    int64_t total = 0;
    for (const auto& [id, count] : jobs) total += count.*part;
    return total;
  }

  std::string scenario;
  int commits = 0;
  OrderedMap<std::string, Count> jobs;  // By id.
};

}  // namespace muster::plan

#endif  // MUSTER_LIB_PLAN_REPLAY_H_

#ifndef MUSTER_LIB_PLAN_GRAPH_H_
#define MUSTER_LIB_PLAN_GRAPH_H_

#include <string>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "lib/plan/job.h"
#include "lib/plan/plan.h"

namespace muster::plan {

// The edges of a plan, from job to job. It points into the plan.
class Graph {
 public:
  explicit Graph(const Plan& plan);

  // Every row, and every called job, of what `job` needs. A called job that needs none in its own
  // file waits for what its caller does.
  std::vector<const Job*> NeedsOf(const Job& job) const;

  // All that must end before `job` starts, at any distance.
  std::vector<const Job*> AncestorsOf(const Job& job) const;

 private:
  // The keys of the definitions that `job` needs.
  static std::vector<std::string> KeysNeededBy(const Job& job);

  // By the calls and rows that lead to a definition, and its id.
  absl::flat_hash_map<std::string, std::vector<const Job*>> jobs_;
};

}  // namespace muster::plan

#endif  // MUSTER_LIB_PLAN_GRAPH_H_

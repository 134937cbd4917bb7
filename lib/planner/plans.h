// Makes plans by evaluating every workflow of a project in every scenario.

#ifndef MUSTER_LIB_PLANNER_PLANS_H_
#define MUSTER_LIB_PLANNER_PLANS_H_

#include <map>
#include <span>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "lib/evaluate/knowledge.h"
#include "lib/plan/plan.h"
#include "lib/plan/scenario.h"
#include "lib/planner/project.h"

namespace muster::planner {

struct PlanOptions {
  bool explain = false;
  bool trace = false;  // Whether unknown outputs get the input digests that a diff needs.
  std::map<std::string, evaluate::WantedOutputs::Blocked> blocked;  // By workflow.

  // Neither of these changes a plan.
  bool reuse = true;
  bool in_parallel = true;
};

// Returns one plan for each scenario. It fails only if they exceed a limit on their size.
absl::StatusOr<std::vector<plan::Plan>> MakePlans(const Project& project,
                                                  std::span<const plan::Scenario> scenarios,
                                                  const PlanOptions& options = {});

// Does the same for several projects. They share the jobs of a workflow if it, all that it calls
// and all that its steps read are the same.
absl::StatusOr<std::vector<std::vector<plan::Plan>>> MakePlans(
    std::span<const Project* const> projects, std::span<const plan::Scenario> scenarios,
    const PlanOptions& options);

}  // namespace muster::planner

#endif  // MUSTER_LIB_PLANNER_PLANS_H_

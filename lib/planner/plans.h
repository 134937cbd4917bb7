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
  bool trace = false;  // Whether unknown outputs get their ingredients, which a comparison needs.
  std::map<std::string, evaluate::WantedOutputs::Barred> barred;  // By workflow.

  // Neither of these changes a plan.
  bool reuse = true;
  bool in_parallel = true;
};

// One plan for each scenario. Fails only past a limit on their size.
absl::StatusOr<std::vector<plan::Plan>> MakePlans(const Project& project,
                                                  std::span<const plan::Scenario> scenarios,
                                                  const PlanOptions& options = {});

// The same for each of several projects. They share the jobs of a workflow that is the same in all
// that it calls and that its steps read.
absl::StatusOr<std::vector<std::vector<plan::Plan>>> MakePlans(
    std::span<const Project* const> projects, std::span<const plan::Scenario> scenarios,
    const PlanOptions& options);

}  // namespace muster::planner

#endif  // MUSTER_LIB_PLANNER_PLANS_H_

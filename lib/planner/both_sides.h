#ifndef MUSTER_LIB_PLANNER_BOTH_SIDES_H_
#define MUSTER_LIB_PLANNER_BOTH_SIDES_H_

#include <array>
#include <span>
#include <vector>

#include "absl/status/statusor.h"
#include "lib/plan/plan.h"
#include "lib/plan/scenario.h"
#include "lib/planner/project.h"

namespace muster::planner {

// The plans of the same scenarios for a base and a head, to be compared. What is believed of a step
// on one side alone is believed on neither, since known rows beside an unknown would read as
// removed.
absl::StatusOr<std::vector<std::vector<plan::Plan>>> PlanBothSides(
    const std::array<const Project*, 2>& projects, std::span<const plan::Scenario> scenarios);

}  // namespace muster::planner

#endif  // MUSTER_LIB_PLANNER_BOTH_SIDES_H_

// Lists the scenarios of projects, and checks a scenario's settings against them.

#ifndef MUSTER_LIB_PLANNER_SCENARIOS_H_
#define MUSTER_LIB_PLANNER_SCENARIOS_H_

#include <span>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "lib/catalog/usage.h"
#include "lib/plan/scenario.h"
#include "lib/planner/project.h"

namespace muster::planner {

// Returns the scenarios that the projects' triggers imply, and then those that catalogs name.
std::vector<plan::Scenario> OrdinaryScenarios(std::span<const Project* const> projects);
std::vector<plan::Scenario> OpenScenarios(std::span<const Project* const> projects);

// Returns the scenarios that history is joined to: the ordinary and open ones, with `settings`.
std::vector<plan::Scenario> RecordedScenarios(const Project& project,
                                              const plan::Scenario& settings);

// Returns whether a catalog matrix's rows are jobs of a workflow in one of the projects.
bool IsFed(std::span<const Project* const> projects, const plan::Scenario& of_matrix);

// Returns a scenario for each catalog matrix, event and system in focus, in any of the projects.
absl::StatusOr<std::vector<plan::Scenario>> MatrixScenarios(
    std::span<const Project* const> projects, const catalog::Focus& focus);

// Fails if the scenario sets an input or assumes an output that none of the projects has, which
// would otherwise be ignored in silence.
absl::Status CheckSettings(std::span<const Project* const> projects,
                           const plan::Scenario& scenario);

}  // namespace muster::planner

#endif  // MUSTER_LIB_PLANNER_SCENARIOS_H_

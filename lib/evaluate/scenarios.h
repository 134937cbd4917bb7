// Derives scenarios from the triggers of workflows.

#ifndef MUSTER_LIB_EVALUATE_SCENARIOS_H_
#define MUSTER_LIB_EVALUATE_SCENARIOS_H_

#include <span>
#include <string>
#include <vector>

#include "lib/evaluate/contexts.h"
#include "lib/plan/scenario.h"
#include "lib/workflow/workflow.h"

namespace muster::evaluate {

// Returns the ordinary scenarios that the triggers imply: a pull request, a push to the default
// branch, each other branch and tag pattern, each cron, and every other event in use.
std::vector<plan::Scenario> ImpliedScenarios(std::span<const workflow::Workflow* const> workflows,
                                             const Repository& repository);

// Returns open scenarios that together cover every occurrence of those events, and being called.
std::vector<plan::Scenario> OpenScenarios(std::span<const workflow::Workflow* const> workflows);

// Returns a name made of the scenario's event, activity type, ref, base and cron.
std::string NameScenario(const plan::Scenario& scenario, const Repository& repository);

}  // namespace muster::evaluate

#endif  // MUSTER_LIB_EVALUATE_SCENARIOS_H_

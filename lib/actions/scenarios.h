#ifndef MUSTER_LIB_ACTIONS_SCENARIOS_H_
#define MUSTER_LIB_ACTIONS_SCENARIOS_H_

#include <span>
#include <string>
#include <vector>

#include "lib/actions/contexts.h"
#include "lib/actions/workflow.h"
#include "lib/plan/scenario.h"

namespace muster::actions {

// The ordinary scenarios that some workflows' triggers imply: a pull request, a push to the default
// branch, each other branch and tag pattern, each cron, and every other event in use.
std::vector<plan::Scenario> ImpliedScenarios(std::span<const Workflow* const> workflows,
                                             const Repository& repository);

// Open scenarios that between them stand for every occasion of those events, and for being called.
std::vector<plan::Scenario> OpenScenarios(std::span<const Workflow* const> workflows);

// A name made of the scenario's event, activity type, ref, base and cron.
std::string NameScenario(const plan::Scenario& scenario, const Repository& repository);

}  // namespace muster::actions

#endif  // MUSTER_LIB_ACTIONS_SCENARIOS_H_

#include "lib/cost/inputs.h"

#include <algorithm>
#include <array>
#include <span>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "lib/actions/workflow.h"
#include "lib/base/containers.h"
#include "lib/history/history.h"
#include "lib/plan/events.h"
#include "lib/plan/scenario.h"
#include "lib/planner/project.h"
#include "lib/planner/scenarios.h"

namespace muster::cost {

void KeepWorkflows(std::span<const actions::Workflow* const> workflows, history::History& history) {
  std::erase_if(history.jobs, [&](const history::Job& job) {
    const history::Run* run = history.RunOf(job);
    const std::string& said =
        history.texts[run != nullptr && run->path != 0 ? run->path : job.workflow];
    return std::ranges::none_of(workflows, [&](const actions::Workflow* it) {
      return said == it->path || (!said.empty() && said == it->name);
    });
  });
}

absl::StatusOr<std::vector<planner::Plan>> PlansToJoin(const planner::Project& project,
                                                       const plan::Scenario& settings) {
  const std::array projects = {&project};
  std::vector<plan::Scenario> scenarios = planner::OrdinaryScenarios(projects);
  Append(scenarios, planner::OpenScenarios(projects));
  // A run is recorded under the workflow that called.
  std::erase_if(scenarios,
                [](const plan::Scenario& it) { return it.event == plan::kWorkflowCall; });
  for (plan::Scenario& scenario : scenarios) plan::AddSettings(settings, scenario);
  return planner::MakePlans(project, scenarios);
}

}  // namespace muster::cost

#ifndef MUSTER_LIB_COST_INPUTS_H_
#define MUSTER_LIB_COST_INPUTS_H_

#include <span>
#include <vector>

#include "absl/status/statusor.h"
#include "lib/actions/workflow.h"
#include "lib/history/history.h"
#include "lib/plan/scenario.h"
#include "lib/planner/project.h"

namespace muster::cost {

// Drops the jobs that the records do not ascribe to one of these workflows.
void KeepWorkflows(std::span<const actions::Workflow* const> workflows, history::History& history);

// The plans that history is joined to: those of every ordinary and open scenario.
absl::StatusOr<std::vector<planner::Plan>> PlansToJoin(const planner::Project& project,
                                                       const plan::Scenario& settings);

}  // namespace muster::cost

#endif  // MUSTER_LIB_COST_INPUTS_H_

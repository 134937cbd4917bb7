#ifndef MUSTER_LIB_PLANNER_REMEDIES_H_
#define MUSTER_LIB_PLANNER_REMEDIES_H_

#include <optional>
#include <span>
#include <string>

#include "lib/plan/job.h"
#include "lib/plan/plan.h"
#include "lib/plan/scenario.h"
#include "lib/planner/project.h"

namespace muster::planner {

// The flag for a label or an input that would start a job which `scenario` skips, if one alone
// does. `open_plans` suggest the candidates, and each is tried.
std::optional<std::string> FindRemedy(const Project& project, const plan::Scenario& scenario,
                                      const plan::Job& job, std::span<const plan::Plan> open_plans);

}  // namespace muster::planner

#endif  // MUSTER_LIB_PLANNER_REMEDIES_H_

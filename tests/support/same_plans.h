#ifndef MUSTER_TESTS_SUPPORT_SAME_PLANS_H_
#define MUSTER_TESTS_SUPPORT_SAME_PLANS_H_

#include <span>
#include <string>
#include <vector>

#include "lib/base/file_tree.h"
#include "lib/plan/scenario.h"
#include "lib/planner/project.h"

namespace muster::testing {

// The ordinary ones, and then the open ones.
std::vector<plan::Scenario> AllScenarios(std::span<const planner::Project* const> projects);

// Empty if the memo and threads change nothing in a project's plans, and else the first difference.
std::string DifferenceFromShortCuts(const planner::Project& project);

// The same for a head that takes over what it has in common with a base.
std::string DifferenceFromSharing(const MemoryTree::Files& base, const MemoryTree::Files& head);

}  // namespace muster::testing

#endif  // MUSTER_TESTS_SUPPORT_SAME_PLANS_H_

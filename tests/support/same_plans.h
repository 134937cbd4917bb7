#ifndef MUSTER_TESTS_SUPPORT_SAME_PLANS_H_
#define MUSTER_TESTS_SUPPORT_SAME_PLANS_H_

#include <string>

#include "lib/planner/project.h"

namespace muster::testing {

// Empty if the memo and threads change nothing in a project's plans, and else the first difference.
std::string DifferenceFromShortCuts(const planner::Project& project);

}  // namespace muster::testing

#endif  // MUSTER_TESTS_SUPPORT_SAME_PLANS_H_

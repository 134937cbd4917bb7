#ifndef MUSTER_LIB_PLANNER_CASES_H_
#define MUSTER_LIB_PLANNER_CASES_H_

#include <vector>

#include "lib/plan/job.h"
#include "lib/plan/scenario.h"
#include "lib/workflow/workflow.h"

namespace muster::planner {

// An open scenario cannot tell that a ref which is 'main' is not 'dev'. Where a trigger allows only
// a few refs or activity types, a job that none of them runs is skipped in the open scenario too.

// Whether a ref or an activity type has a say in any of these jobs' `if`.
bool RestsOnCases(const plan::SharedJobs& jobs);

// Scenarios that between them stand for all that `trigger` admits of an open one.
std::vector<plan::Scenario> CasesOf(const plan::Scenario& open, const workflow::Trigger& trigger);

}  // namespace muster::planner

#endif  // MUSTER_LIB_PLANNER_CASES_H_

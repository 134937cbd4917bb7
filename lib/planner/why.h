// Explains why jobs run or do not run.

#ifndef MUSTER_LIB_PLANNER_WHY_H_
#define MUSTER_LIB_PLANNER_WHY_H_

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"
#include "lib/plan/definition.h"
#include "lib/plan/job.h"
#include "lib/plan/scenario.h"
#include "lib/planner/project.h"

namespace muster::planner {

// What becomes of some jobs in some scenarios, and why.
struct Answer {
  std::string workflow;
  std::vector<std::string> names;
  std::vector<std::string> scenarios;
  std::optional<plan::Status> status;  // Absent if the jobs are not created at all.
  std::vector<plan::Reason> reasons;
};

// Explains every job whose name or id holds `text`, in any case, and that any scenario has or
// excludes. The text may also be a name as a pull request shows it, with its workflow and event.
// Jobs and scenarios with the same reasons share an answer.
absl::StatusOr<std::vector<Answer>> ExplainJobs(const Project& project,
                                                std::span<const plan::Scenario> scenarios,
                                                std::string_view text);

}  // namespace muster::planner

#endif  // MUSTER_LIB_PLANNER_WHY_H_

#ifndef MUSTER_LIB_DIFF_REPORT_H_
#define MUSTER_LIB_DIFF_REPORT_H_

#include <memory>
#include <set>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "lib/catalog/facts.h"
#include "lib/coverage/axis_coverage.h"
#include "lib/diff/omissions.h"
#include "lib/diff/required.h"
#include "lib/diff/scenario_diff.h"
#include "lib/diff/summary.h"
#include "lib/expr/condition.h"
#include "lib/plan/scenario.h"
#include "lib/planner/ceiling.h"
#include "lib/planner/project.h"

namespace muster::diff {

struct Request {
  const planner::Project& base;
  const planner::Project& head;
  std::vector<plan::Scenario> scenarios;  // Open ones come last.
  std::vector<catalog::RequiredCheck> required_checks;
  plan::Scenario settings;  // What holds for every scenario.
  bool narrowed = false;    // To some workflows or scenarios.
};

// All that a change does. It points into its own plans, and into the projects.
struct Report {
  bool has_changes() const { return !touched_events.empty(); }

  // The plans without what is omitted, in the order of the request.
  std::vector<planner::Plan> before;
  std::vector<planner::Plan> after;

  // Open scenarios appear only for what no other one shows.
  std::vector<ScenarioDiff> scenarios;
  std::vector<Group> groups;
  std::set<std::string> touched_events;

  std::vector<Omission> omissions;
  bool partial = false;  // Jobs outside of it may cover what it says is lost.
  std::vector<Endangered> endangered;
  std::vector<coverage::Remainder> remainders;
  planner::Ceiling ceiling_before;
  planner::Ceiling ceiling_after;

  // What the listed jobs rest on, and then what keeps other jobs from being listed at all.
  expr::Sources unknowns;
};

absl::StatusOr<std::unique_ptr<Report>> Compare(const Request& request);

}  // namespace muster::diff

#endif  // MUSTER_LIB_DIFF_REPORT_H_

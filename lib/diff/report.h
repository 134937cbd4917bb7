// Compares the plans of two versions of a repository. This is the entry point of the package.

#ifndef MUSTER_LIB_DIFF_REPORT_H_
#define MUSTER_LIB_DIFF_REPORT_H_

#include <algorithm>
#include <array>
#include <memory>
#include <optional>
#include <set>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "lib/base/changes.h"
#include "lib/base/diagnostics.h"
#include "lib/base/source.h"
#include "lib/catalog/catalog.h"
#include "lib/coverage/axis_coverage.h"
#include "lib/diff/definitions.h"
#include "lib/diff/groups.h"
#include "lib/diff/omissions.h"
#include "lib/diff/scenario_diff.h"
#include "lib/expr/source.h"
#include "lib/plan/ceiling.h"
#include "lib/plan/plan.h"
#include "lib/required/reported_checks.h"

namespace muster::diff {

// A required check that is less certain to report than it was.
struct CheckAtRisk {
  // Whether the check is known to block some merges. If not, it is unknown whether it reports.
  bool blocks() const { return now != required::Reporting::Level::kUnknown; }

  std::string check;
  required::MergeStage stage = required::MergeStage::kPullRequest;
  required::Reporting::Level now = required::Reporting::Level::kNever;
  Location was_at;
  std::optional<required::Obstacle> obstacle;
  std::vector<std::string> new_names;  // What the job that reported it is called now.
};

// A required check that no longer waits for some jobs, so a change can merge although they fail.
struct WeakenedCheck {
  std::string check;
  std::vector<std::string> jobs;
  Location location;
};

// Leaves out a check that did not report before the change either.
std::vector<CheckAtRisk> FindChecksAtRisk(const required::ReportedChecks& before,
                                          const required::ReportedChecks& after,
                                          std::span<const catalog::RequiredCheck> checks);

// Leaves out a job that another required check still waits for.
std::vector<WeakenedCheck> FindWeakenedChecks(const required::ReportedChecks& before,
                                              const required::ReportedChecks& after,
                                              std::span<const catalog::RequiredCheck> checks);

struct Request {
  // Both sides have plans of the same scenarios, with the open ones after the ordinary ones. If any
  // check is required, they include those of required::MergingScenarios.
  std::vector<plan::Plan> before;
  std::vector<plan::Plan> after;
  std::vector<catalog::RequiredCheck> required_checks;
  bool narrowed = false;  // Only some workflows or scenarios are compared.
  // The files that GitHub refuses, before and after. With no scenario there is no plan to list
  // them.
  std::array<std::vector<plan::BrokenFile>, 2> broken;
  Definitions definitions;
};

// A workflow whose `workflow_run` trigger uses a name that its upstream workflow no longer has.
struct CutOff {
  std::string workflow;
  std::string upstream;  // The name that no longer matches.
  std::vector<std::string> jobs;
  Location location;
};

// Everything that a change does. Its members point into its own plans.
struct Report {
  bool has_changes() const { return !touched_events.empty(); }

  // Whether a workflow would no longer start, or would now fail.
  bool breaks_a_workflow() const {
    return !omissions.empty() && omissions.front().kind <= Omission::Kind::kWouldFail;
  }

  // Whether the change would break a workflow, or keep changes from merging.
  bool does_harm() const {
    return breaks_a_workflow() || std::ranges::any_of(at_risk, &CheckAtRisk::blocks);
  }

  // Whether a job of this file, or one that is called through it, is added, removed or changed.
  bool Changes(std::string_view file) const;

  // The plans without what is omitted, in the order of the request.
  std::vector<plan::Plan> before;
  std::vector<plan::Plan> after;

  // Open scenarios appear only for what no other one shows.
  std::vector<ScenarioDiff> scenarios;
  Definitions definitions;
  std::vector<Group> groups;
  std::vector<const Move*> never_running;  // New and removed jobs that run in no scenario.
  std::set<std::string> touched_events;

  std::optional<Diagnostic> repaired_catalog;  // Its error before the change.
  std::vector<Omission> omissions;
  bool partial = false;  // Jobs that were not compared may cover what is reported as lost.
  std::vector<CutOff> cut_off;
  bool knows_required_checks = false;
  std::vector<CheckAtRisk> at_risk;
  std::vector<WeakenedCheck> weakened_checks;
  std::vector<coverage::Remainder> remainders;
  plan::Ceiling ceiling_before;
  plan::Ceiling ceiling_after;

  // The unknowns that the listed jobs depend on, then those that keep other jobs from being listed.
  expr::Sources unknowns;
  // The jobs that are not known, among the workflows that the change can affect.
  int unknown_matrices = 0;
  bool has_unknown_calls = false;

  Diagnostics caveats;  // Reasons why the answer may differ from what GitHub does.
};

std::unique_ptr<Report> Compare(Request request);

// What the change does to another repository, which calls the changed workflows.
struct Caller {
  std::string repository;
  const Report* report = nullptr;
};

}  // namespace muster::diff

#endif  // MUSTER_LIB_DIFF_REPORT_H_

#ifndef MUSTER_LIB_DIFF_REPORT_H_
#define MUSTER_LIB_DIFF_REPORT_H_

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
#include "lib/diff/contents.h"
#include "lib/diff/omissions.h"
#include "lib/diff/scenario_diff.h"
#include "lib/diff/summary.h"
#include "lib/expr/source.h"
#include "lib/plan/ceiling.h"
#include "lib/plan/plan.h"
#include "lib/required/reported_checks.h"

namespace muster::diff {

// A required check that reports less surely than it did.
struct CheckAtRisk {
  // Whether merges would wait for it. Otherwise that can no longer be told.
  bool blocks() const { return now != required::Reporting::Level::kUnknown; }

  std::string check;
  required::MergeStage stage = required::MergeStage::kPullRequest;
  required::Reporting::Level now = required::Reporting::Level::kNever;
  Location was_at;
  std::optional<required::Obstacle> obstacle;
  std::vector<std::string> new_names;  // What the job that reported it is called now.
};

// A required check that no longer waits for jobs which still run, so they can fail and merge.
struct WeakenedCheck {
  std::string check;
  std::vector<std::string> jobs;
  Location location;
};

// A check that did not report before either is none of the change's doing.
std::vector<CheckAtRisk> FindChecksAtRisk(const required::ReportedChecks& before,
                                          const required::ReportedChecks& after,
                                          std::span<const catalog::RequiredCheck> checks);

// It leaves out a job that another of the checks still covers.
std::vector<WeakenedCheck> FindWeakenedChecks(const required::ReportedChecks& before,
                                              const required::ReportedChecks& after,
                                              std::span<const catalog::RequiredCheck> checks);

struct Request {
  // The plans of the same scenarios. Open ones follow the ordinary, and those for merging are there
  // if any check is required.
  std::vector<plan::Plan> before;
  std::vector<plan::Plan> after;
  std::vector<catalog::RequiredCheck> required_checks;
  bool narrowed = false;  // To some workflows or scenarios.
};

// A workflow that follows another by a name which that one no longer has.
struct CutOff {
  std::string workflow;
  std::string upstream;  // The name.
  std::vector<std::string> jobs;
  Location location;
};

// All that a change does. It points into its own plans.
struct Report {
  bool has_changes() const { return !touched_events.empty(); }

  // Whether something that the change may have touched could not be compared.
  bool omits_the_change() const {
    return !omissions.empty() && omissions.front().kind != Omission::Kind::kBrokenAsBefore;
  }

  // Whether a job of this file, or one that is called through it, is added, removed or changed.
  bool Changes(std::string_view file) const;

  // The plans without what is omitted, in the order of the request.
  std::vector<plan::Plan> before;
  std::vector<plan::Plan> after;

  // Open scenarios appear only for what no other one shows.
  std::vector<ScenarioDiff> scenarios;
  std::vector<Group> groups;
  std::vector<InnerEdit> inner_edits;
  std::set<std::string> touched_events;

  std::vector<Omission> omissions;
  bool partial = false;  // Jobs outside of it may cover what it says is lost.
  std::vector<CutOff> cut_off;
  std::vector<CheckAtRisk> at_risk;
  std::vector<WeakenedCheck> weakened_checks;
  std::vector<coverage::Remainder> remainders;
  plan::Ceiling ceiling_before;
  plan::Ceiling ceiling_after;

  // What the listed jobs rest on, and then what keeps other jobs from being listed at all.
  expr::Sources unknowns;

  Diagnostics caveats;  // Why the answer may not be GitHub's, which the plans do not show.
};

std::unique_ptr<Report> Compare(Request request);

}  // namespace muster::diff

#endif  // MUSTER_LIB_DIFF_REPORT_H_

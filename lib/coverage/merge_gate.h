#ifndef MUSTER_LIB_COVERAGE_MERGE_GATE_H_
#define MUSTER_LIB_COVERAGE_MERGE_GATE_H_

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"
#include "lib/base/source.h"
#include "lib/expr/condition.h"
#include "lib/plan/job.h"
#include "lib/plan/scenario.h"
#include "lib/planner/project.h"

namespace muster::coverage {

// Where a required check has to report before a change can merge.
enum class Gate { kPullRequest, kMergeQueue };

// "on a pull request" or "in the merge queue".
std::string_view Describe(Gate gate);

// What can keep a check from reporting: a trigger's filter, or the `if` of a job.
struct Obstacle {
  std::string text;
  Location location;
  expr::Sources sources;
};

// Whether a check reports. One that is skipped does, but one whose job never comes into being
// leaves the merge waiting.
struct Reporting {
  enum class Level { kNever, kUnknown, kSometimes, kAlways };

  Level level = Level::kNever;
  std::vector<const plan::Job*> jobs;  // Those that have its name.
  const plan::Job* suspect = nullptr;  // One whose name is not known, and could be it.
  std::optional<Obstacle> obstacle;
};

// The checks that a project reports on the way to its default branch.
class MergeGates {
 public:
  // `settings` holds the context values and assumptions that apply to every scenario.
  static absl::StatusOr<MergeGates> Of(const planner::Project& project,
                                       const plan::Scenario& settings);

  // Pull requests, and the merge queue if any workflow runs in it.
  std::vector<Gate> InUse() const;

  // The result points into this.
  Reporting Find(std::string_view check, Gate gate) const;

  // The names that are sure to be those of checks.
  std::vector<std::string> KnownNames(Gate gate) const;

  // The names of the checks that come from the same top-level job as `job`.
  std::vector<std::string> NamesOf(const plan::Job& job, Gate gate) const;

 private:
  struct Source {
    Gate gate;
    bool usual = false;  // Every change passes through this scenario.
    planner::Plan plan;
  };

  std::vector<Source> sources_;
  bool has_broken_workflow_ = false;
  bool uses_merge_queue_ = false;
};

}  // namespace muster::coverage

#endif  // MUSTER_LIB_COVERAGE_MERGE_GATE_H_

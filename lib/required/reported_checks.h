#ifndef MUSTER_LIB_REQUIRED_REPORTED_CHECKS_H_
#define MUSTER_LIB_REQUIRED_REPORTED_CHECKS_H_

#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "lib/base/source.h"
#include "lib/expr/source.h"
#include "lib/plan/job.h"
#include "lib/plan/plan.h"
#include "lib/plan/scenario.h"

namespace muster::required {

// Where a required check has to report before a change can merge.
enum class MergeStage { kPullRequest, kMergeQueue };

// "on a pull request" or "in the merge queue".
std::string_view Describe(MergeStage stage);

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

// The scenarios that a change passes on its way to the default branch. `settings` holds the context
// values and assumptions that apply to all.
std::vector<plan::Scenario> MergingScenarios(const std::string& default_branch,
                                             const plan::Scenario& settings);

// The checks that report in those.
class ReportedChecks {
 public:
  // Takes the plans of those scenarios out of `plans`.
  explicit ReportedChecks(std::vector<plan::Plan>& plans);

  // The jobs that a check waits for, at any distance, by workflow and job ids.
  std::map<std::string, const plan::Job*> AwaitedBy(std::string_view check) const;

  // Every job that such a change can meet, in the same way.
  std::map<std::string, const plan::Job*> AllJobs() const;

  // Pull requests, and the merge queue if there is known to be one, or any workflow runs in it.
  std::vector<MergeStage> InUse(bool has_merge_queue = false) const;

  // The result points into this.
  Reporting Find(std::string_view check, MergeStage stage) const;

  // The names that are sure to be those of checks.
  std::vector<std::string> KnownNames(MergeStage stage) const;

  // The names of the checks that come from the same top-level job as `job`.
  std::vector<std::string> NamesOf(const plan::Job& job, MergeStage stage) const;

 private:
  struct Source {
    MergeStage stage;
    bool usual = false;  // Every change passes through this scenario.
    plan::Plan plan;
  };

  std::vector<Source> sources_;
  std::vector<std::string> broken_prefixes_;  // Of the checks that refused files may report.
  bool uses_merge_queue_ = false;
};

}  // namespace muster::required

#endif  // MUSTER_LIB_REQUIRED_REPORTED_CHECKS_H_

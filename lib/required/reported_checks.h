// Finds out whether a required status check reports on pull requests and in the merge queue.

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

// Returns "on a pull request" or "in the merge queue".
std::string_view Describe(MergeStage stage);

// What can keep a check from reporting: a trigger's filter, or the `if` of a job.
struct Obstacle {
  std::string text;
  Location location;
  expr::Sources sources;
};

// Whether a check reports. A skipped job reports its check, but a job that is never created leaves
// the merge waiting.
struct Reporting {
  enum class Level { kNever, kUnknown, kSometimes, kAlways };

  Level level = Level::kNever;
  std::vector<const plan::Job*> jobs;  // The jobs that have the check's name.
  const plan::Job* suspect = nullptr;  // A job whose unknown name could be the check's.
  std::optional<Obstacle> obstacle;
};

// Returns the scenarios that a change goes through on its way to the default branch. `settings`
// holds the context values and assumptions that apply to all of them.
std::vector<plan::Scenario> MergingScenarios(const std::string& default_branch,
                                             const plan::Scenario& settings);

// The checks that report in the scenarios of MergingScenarios.
class ReportedChecks {
 public:
  // Moves the plans of those scenarios out of `plans`.
  explicit ReportedChecks(std::vector<plan::Plan>& plans);

  // Returns a check's jobs and all that they need, directly or not, by workflow and job ids.
  std::map<std::string, const plan::Job*> AwaitedBy(std::string_view check) const;

  // Returns every job that may run in those scenarios, with the same keys.
  std::map<std::string, const plan::Job*> AllJobs() const;

  // Returns the stages in use. The merge queue is one if `has_merge_queue` or a workflow runs in
  // it.
  std::vector<MergeStage> InUse(bool has_merge_queue = false) const;

  // The result points into this object.
  Reporting Find(std::string_view check, MergeStage stage) const;

  std::vector<std::string> KnownNames(MergeStage stage) const;

  // Returns the names of the checks that come from the same top-level job as `job`.
  std::vector<std::string> NamesOf(const plan::Job& job, MergeStage stage) const;

 private:
  struct Source {
    MergeStage stage;
    bool usual = false;  // Every change passes through this scenario.
    plan::Plan plan;
  };

  std::vector<Source> sources_;
  std::vector<std::string> broken_prefixes_;  // How the check names of invalid workflows start.
  bool uses_merge_queue_ = false;
};

}  // namespace muster::required

#endif  // MUSTER_LIB_REQUIRED_REPORTED_CHECKS_H_

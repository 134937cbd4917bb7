#include "lib/planner/replay.h"

#include <algorithm>
#include <cstddef>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "absl/container/flat_hash_set.h"
#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "absl/strings/str_cat.h"
#include "lib/base/changes.h"
#include "lib/base/containers.h"
#include "lib/base/status_macros.h"
#include "lib/host/snapshot.h"
#include "lib/plan/job.h"
#include "lib/plan/plan.h"
#include "lib/plan/replay.h"
#include "lib/plan/scenario.h"
#include "lib/planner/plans.h"
#include "lib/planner/project.h"

namespace muster::planner {

absl::StatusOr<std::vector<SharedChanges>> RecentChanges(const Snapshot& snapshot, int most) {
  if (!snapshot.git)
    return absl::InvalidArgumentError(
        absl::StrCat("--replay needs a git repository, and ", snapshot.name, " is not one"));
  ASSIGN_OR_RETURN(std::vector<SharedChanges> changes,
                   snapshot.git->RecentChanges(snapshot.revision.value_or("HEAD"), most));
  if (changes.empty()) {
    return absl::InvalidArgumentError(
        "--replay finds no commit with a parent; if the clone is shallow, run `git fetch "
        "--deepen`");
  }
  return changes;
}

absl::StatusOr<plan::Replay> ReplayChanges(const Project& project, const plan::Scenario& scenario,
                                           std::span<const SharedChanges> changes) {
  // A batch of this size stays within the limits on what is planned at once.
  constexpr size_t kBatch = 100;
  plan::Replay replay{scenario.name, static_cast<int>(changes.size())};
  absl::flat_hash_set<std::pair<std::string, std::string>> definitions;
  for (size_t start = 0; start < changes.size(); start += kBatch) {
    std::vector<plan::Scenario> scenarios(std::min(kBatch, changes.size() - start), scenario);
    for (size_t i = 0; i < scenarios.size(); ++i) scenarios[i].changed_files = changes[start + i];
    ASSIGN_OR_RETURN(const std::vector<plan::Plan> plans, MakePlans(project, scenarios));
    OrderedMap<const plan::Job*, int> shared;
    for (const plan::Plan& plan : plans) {
      for (const plan::Job& job : plan.jobs) ++shared[&job];
    }
    for (const auto& [job, times] : shared) {
      if (job->status == plan::Status::kSkipped) continue;
      plan::Replay::Count& count = replay.jobs[job->Id()];
      count.workflow = job->workflow;
      count.name = job->name;
      (job->status == plan::Status::kRuns ? count.runs : count.depends) += times;
      definitions.emplace(job->workflow, job->JobIds());
    }
  }
  // With the files unknown, a plan also has the jobs that none of the commits would start.
  ASSIGN_OR_RETURN(const std::vector<plan::Plan> any, MakePlans(project, {&scenario, 1}));
  for (const plan::Job& job : any[0].jobs) {
    const bool is_stand_in = job.unexpanded && definitions.contains({job.workflow, job.JobIds()});
    if (job.status != plan::Status::kSkipped && !is_stand_in &&
        replay.jobs.Find(job.Id()) == nullptr)
      replay.jobs[job.Id()] = {job.workflow, job.name};
  }
  return replay;
}

}  // namespace muster::planner

#include "lib/diff/scenario_diff.h"

#include <algorithm>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/container/flat_hash_set.h"
#include "lib/base/containers.h"
#include "lib/diff/edits.h"
#include "lib/diff/graph_edits.h"
#include "lib/diff/pairing.h"
#include "lib/diff/recomputed.h"
#include "lib/plan/job.h"
#include "lib/plan/plan.h"
#include "lib/plan/tally.h"

namespace muster::diff {
namespace {

bool OnlyItsStartDiffers(const plan::Job& old_job, const plan::Job& job, const plan::Plan& before,
                         const plan::Plan& after) {
  return before.RunOf(old_job.workflow)->starts != after.RunOf(job.workflow)->starts &&
         std::ranges::equal(old_job.levels, job.levels, {}, &plan::Level::gate, &plan::Level::gate);
}

// A job that both plans share is its own partner, and has no edits.
Jobs UnsharedJobs(const plan::Plan& plan, const plan::Plan& other) {
  absl::flat_hash_set<const plan::Job*> others(other.jobs.size());
  for (const plan::Job& job : other.jobs) others.insert(&job);
  Jobs jobs = PresentJobs(plan);
  std::erase_if(jobs, [&](const plan::Job* job) { return others.contains(job); });
  return jobs;
}

}  // namespace

Jobs PresentJobs(const plan::Plan& plan) {
  Jobs jobs;
  for (const plan::Job& job : plan.jobs) {
    if (job.status != plan::Status::kSkipped) jobs.push_back(&job);
  }
  return jobs;
}

ScenarioDiff ComparePlans(const plan::Plan& before, const plan::Plan& after) {
  Pairing pairing = PairJobs(UnsharedJobs(before, after), UnsharedJobs(after, before));
  ScenarioDiff diff{.scenario = after.scenario,
                    .base = &before,
                    .head = &after,
                    .before = plan::Tally::Of(before.jobs),
                    .after = plan::Tally::Of(after.jobs),
                    .added = std::move(pairing.only_after),
                    .removed = std::move(pairing.only_before)};
  absl::flat_hash_map<std::pair<std::string_view, std::string_view>, std::vector<Edit>> of_runs;
  for (const auto& [old_job, new_job] : pairing.pairs) {
    std::vector<Edit> edits = EditsBetween(*old_job, *new_job);
    const auto [of_run, is_new] = of_runs.try_emplace({old_job->workflow, new_job->workflow});
    if (is_new && !new_job->workflow.empty())
      of_run->second =
          EditsBetween(*before.RunOf(old_job->workflow), *after.RunOf(new_job->workflow));
    for (Edit& edit : edits) {
      edit.of_run = edit.is_gate() && !new_job->workflow.empty() &&
                    OnlyItsStartDiffers(*old_job, *new_job, before, after);
    }
    Append(edits, of_run->second);
    if (!edits.empty()) diff.changed.push_back({old_job, new_job, std::move(edits)});
  }
  diff.recomputed = FindRecomputed(pairing, before, after);
  return diff;
}

}  // namespace muster::diff

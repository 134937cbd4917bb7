#include "lib/diff/scenario_diff.h"

#include <algorithm>
#include <utility>
#include <vector>

#include "lib/diff/edits.h"
#include "lib/diff/pairing.h"
#include "lib/expr/condition.h"
#include "lib/plan/job.h"
#include "lib/plan/tally.h"
#include "lib/planner/project.h"

namespace muster::diff {
namespace {

void NoteRecomputed(const plan::Job& before, const plan::Job& after, expr::Sources& recomputed) {
  for (const auto& source : after.unknowns) {
    const auto edited = [&](const auto& old) {
      return old->fingerprint != source->fingerprint && old->name == source->name;
    };
    if (std::ranges::any_of(before.unknowns, edited)) expr::MergeSources(recomputed, {source});
  }
}

}  // namespace

Jobs PresentJobs(const planner::Plan& plan) {
  Jobs jobs;
  for (const plan::Job& job : plan.jobs) {
    if (job.status != plan::Status::kSkipped) jobs.push_back(&job);
  }
  return jobs;
}

ScenarioDiff ComparePlans(const planner::Plan& before, const planner::Plan& after) {
  Pairing pairing = PairJobs(PresentJobs(before), PresentJobs(after));
  ScenarioDiff diff{.scenario = after.scenario,
                    .before = plan::Tally::Of(before.jobs),
                    .after = plan::Tally::Of(after.jobs),
                    .added = std::move(pairing.only_after),
                    .removed = std::move(pairing.only_before)};
  for (const auto& [old_job, new_job] : pairing.pairs) {
    std::vector<Edit> edits = EditsBetween(*old_job, *new_job);
    if (!edits.empty()) diff.changed.push_back({old_job, new_job, std::move(edits)});
    NoteRecomputed(*old_job, *new_job, diff.recomputed);
  }
  return diff;
}

}  // namespace muster::diff

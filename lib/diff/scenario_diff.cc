#include "lib/diff/scenario_diff.h"

#include <algorithm>
#include <cstddef>
#include <iterator>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/container/flat_hash_set.h"
#include "lib/base/containers.h"
#include "lib/diff/edits.h"
#include "lib/diff/pairing.h"
#include "lib/expr/source.h"
#include "lib/logic/condition.h"
#include "lib/plan/job.h"
#include "lib/plan/plan.h"

namespace muster::diff {
namespace {

using SourcePointer = std::shared_ptr<const expr::Source>;

std::vector<std::string> EditedBetween(const expr::Source& before, const expr::Source& after) {
  if (before.input_digests == nullptr || after.input_digests == nullptr) return {};
  std::vector<std::pair<std::string, size_t>> differing;
  std::ranges::set_symmetric_difference(*before.input_digests, *after.input_digests,
                                        std::back_inserter(differing));
  // A file that an edited step starts or stops reading is not reported as a second edit.
  const auto is_in_both = [&](const auto& it) {
    return before.input_digests->contains(it.first) && after.input_digests->contains(it.first);
  };
  const bool any_in_both = std::ranges::any_of(differing, is_in_both);
  std::vector<std::string> names;
  for (const auto& it : differing) {
    if (!any_in_both || is_in_both(it))
      AppendUnique(names, it.first.substr(0, it.first.find('\n')));
  }
  return names;
}

// Returns the unknowns of a job, and the outputs that were assumed for the jobs that it needs.
expr::Sources DependenciesOf(const plan::Job& job, const plan::Run* run) {
  expr::Sources sources = job.Unknowns();
  for (const auto& [producer, source] :
       run == nullptr ? std::span<const plan::AssumedSource>() : run->assumed) {
    const bool within_call = job.levels.size() > 1 && job.levels[0].job_id == producer &&
                             !job.levels.back().needs().empty();
    if (within_call || Contains(job.levels[0].needs(), producer)) sources.push_back(source);
  }
  return sources;
}

// Returns the outputs that paired jobs depend on and whose input digests differ.
std::vector<Recomputed> FindRecomputed(const Pairing& pairing, const plan::Plan& before,
                                       const plan::Plan& after) {
  const bool assumes =
      std::ranges::any_of(after.runs, [](const plan::Run& run) { return !run.assumed.empty(); });
  OrderedMap<std::pair<std::string_view, std::string>, Recomputed> found;
  for (const auto& [old_job, job] : pairing.pairs) {
    if (!assumes && logic::Comparer(/*details=*/true).Same(old_job->condition, job->condition) &&
        job->hidden_by.empty() && job->unevaluated_for.empty())
      continue;
    const expr::Sources old_sources =
        DependenciesOf(*old_job, assumes ? before.RunOf(old_job->workflow) : nullptr);
    absl::flat_hash_map<std::string_view, const expr::Source*> by_name;
    for (const SourcePointer& source : old_sources) by_name[source->name] = source.get();
    for (const SourcePointer& source :
         DependenciesOf(*job, assumes ? after.RunOf(job->workflow) : nullptr)) {
      const auto old = by_name.find(source->name);
      if (old == by_name.end()) continue;
      std::vector<std::string> edited = EditedBetween(*old->second, *source);
      if (edited.empty()) continue;
      Recomputed& entry = found[{job->workflow, source->name}];
      if (entry.jobs.empty()) entry = {source, std::move(edited)};
      entry.jobs.push_back(job);
    }
  }
  return Mapped(found, [](const auto& it) { return it.second; });
}

bool OnlyItsStartDiffers(const plan::Job& old_job, const plan::Job& job, const plan::Plan& before,
                         const plan::Plan& after) {
  return before.RunOf(old_job.workflow)->starts != after.RunOf(job.workflow)->starts &&
         std::ranges::equal(old_job.levels, job.levels, {}, &plan::Level::run_if,
                            &plan::Level::run_if);
}

// A job object that both plans share is unchanged, so it need not be paired.
Jobs UnsharedJobs(const plan::Plan& plan, const plan::Plan& other) {
  absl::flat_hash_set<const plan::Job*> others(other.jobs.size());
  for (const plan::Job& job : other.jobs) others.insert(&job);
  Jobs jobs = PresentJobs(plan);
  std::erase_if(jobs, [&](const plan::Job* job) { return others.contains(job); });
  return jobs;
}

}  // namespace

std::string ScenarioDiff::Where() const {
  return scenario.open && !is_narrowed && scenario.event != plan::kWorkflowCall
             ? "some runs of " + scenario.event
             : scenario.name;
}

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
      edit.of_run = edit.is_of_condition() && !new_job->workflow.empty() &&
                    OnlyItsStartDiffers(*old_job, *new_job, before, after);
    }
    Append(edits, of_run->second);
    if (!edits.empty()) diff.changed.push_back({old_job, new_job, std::move(edits)});
  }
  diff.recomputed = FindRecomputed(pairing, before, after);
  return diff;
}

}  // namespace muster::diff

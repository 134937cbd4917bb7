#include "lib/diff/summary.h"

#include <algorithm>
#include <initializer_list>
#include <span>
#include <string>
#include <tuple>
#include <utility>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/container/flat_hash_set.h"
#include "absl/strings/str_cat.h"
#include "lib/base/containers.h"
#include "lib/base/groups.h"
#include "lib/diff/edits.h"
#include "lib/diff/pairing.h"
#include "lib/diff/scenario_diff.h"
#include "lib/plan/job.h"
#include "lib/planner/project.h"

namespace muster::diff {
namespace {

using Kind = Group::Kind;
using plan::Job;

// What happens to one job.
struct Fate {
  Kind kind = Kind::kChanged;
  Change change;
  std::vector<std::string> scenarios;
  std::vector<std::string> destinations;
};
using Fates = OrderedMap<std::string, Fate>;

void Note(Kind kind, const Change& change, const std::string& scenario, Fates& fates) {
  Fate& fate = fates[change.job().Id() + JoinMapped(change.edits, "\n", &Edit::Signature)];
  if (fate.scenarios.empty()) fate = {kind, change};
  fate.scenarios.push_back(scenario);
}

// The jobs whose number of shards changes. Their first shard speaks for the others.
absl::flat_hash_set<std::string> Resharded(const ScenarioDiff& diff) {
  absl::flat_hash_set<std::string> ids;
  for (const Change& change : diff.changed) {
    if (change.before->shards() != change.after->shards()) ids.insert(change.after->UnshardedId());
  }
  return ids;
}

// Turns the removal of a job that is added elsewhere into a move, and empties the addition.
void FindMoves(Fates& removed, Fates& added) {
  const auto portable_id = [](const Job& job) {
    return absl::StrCat(job.Id().substr(job.workflow.size()), "\n", job.name);
  };
  absl::flat_hash_map<std::string, std::vector<Fate*>> arrivals;
  for (auto& [id, fate] : added) arrivals[portable_id(*fate.change.after)].push_back(&fate);
  absl::flat_hash_map<std::string, int> departures;
  for (const auto& [id, fate] : removed) ++departures[portable_id(*fate.change.before)];

  for (auto& [id, fate] : removed) {
    const std::string portable = portable_id(*fate.change.before);
    Fate* arrival = added.Find(id) != nullptr ? &added[id] : nullptr;
    if (arrival == nullptr && departures[portable] == 1 && arrivals[portable].size() == 1)
      arrival = arrivals[portable][0];
    if (arrival == nullptr || arrival->scenarios.empty()) continue;
    fate.kind = Kind::kMoved;
    fate.destinations = std::exchange(arrival->scenarios, {});
    fate.change.after = arrival->change.after;
    fate.change.edits = EditsBetween(*fate.change.before, *fate.change.after);
    // Conditions on different events are not comparable.
    if (fate.scenarios == fate.destinations) continue;
    std::erase_if(fate.change.edits, [](const Edit& edit) { return edit.is_gate(); });
  }
}

void FindSurvivors(Fates& removed, std::span<const planner::Plan> after) {
  if (removed.empty()) return;
  for (const planner::Plan& plan : after) {
    for (const Job* job : plan.scenario.open ? Jobs() : PresentJobs(plan)) {
      const std::string id = job->Id();
      if (removed.Find(id) != nullptr && removed[id].kind == Kind::kRemoved)
        removed[id].destinations.push_back(plan.scenario.name);
    }
  }
}

std::vector<Group> Gather(std::initializer_list<const Fates*> all) {
  using Names = std::vector<std::string>;
  OrderedMap<std::tuple<Kind, std::string, Names, Names, std::string>, Group> groups;
  for (const Fates* fates : all) {
    for (const auto& [id, fate] : *fates) {
      if (fate.scenarios.empty()) continue;
      const Change& change = fate.change;
      std::vector<Edit> shared = change.edits;
      std::erase_if(shared, [](const Edit& edit) { return edit.aspect == Edit::Aspect::kName; });
      const std::string workflows = absl::StrCat(
          change.job().workflow, "\n", change.before != nullptr ? change.before->workflow : "");
      Group& group = groups[{fate.kind, workflows, fate.scenarios, fate.destinations,
                             JoinMapped(shared, "\n", &Edit::Signature)}];
      if (group.jobs.empty())
        group = {fate.kind, fate.scenarios, fate.destinations, std::move(shared)};
      group.jobs.push_back(change);
    }
  }
  std::vector<Group> sorted = Mapped(groups, [](const auto& it) { return it.second; });
  std::ranges::stable_sort(sorted, {}, [](const Group& group) {
    return std::tie(group.kind, group.jobs[0].job().workflow);
  });
  return sorted;
}

}  // namespace

std::vector<Group> Summarise(std::span<const ScenarioDiff> diffs,
                             std::span<const planner::Plan> after) {
  Fates removed;
  Fates added;
  Fates changed;
  for (const ScenarioDiff& diff : diffs) {
    const absl::flat_hash_set<std::string> resharded = Resharded(diff);
    const auto note = [&](Kind kind, const Change& change, Fates& fates) {
      if (change.job().shard() > 1 && resharded.contains(change.job().UnshardedId())) return;
      Note(kind, change, diff.scenario.name, fates);
    };
    for (const Job* job : diff.removed) note(Kind::kRemoved, {.before = job}, removed);
    for (const Job* job : diff.added) note(Kind::kAdded, {.after = job}, added);
    for (const Change& change : diff.changed) note(Kind::kChanged, change, changed);
  }
  FindMoves(removed, added);
  FindSurvivors(removed, after);
  return Gather({&removed, &added, &changed});
}

}  // namespace muster::diff

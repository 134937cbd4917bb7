#include "lib/diff/summary.h"

#include <algorithm>
#include <cstddef>
#include <initializer_list>
#include <span>
#include <string>
#include <string_view>
#include <tuple>
#include <utility>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/container/flat_hash_set.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "lib/base/containers.h"
#include "lib/diff/edits.h"
#include "lib/diff/pairing.h"
#include "lib/diff/scenario_diff.h"
#include "lib/plan/job.h"
#include "lib/plan/plan.h"

namespace muster::diff {
namespace {

using Kind = Group::Kind;
using plan::Job;

struct JobChange {
  Kind kind = Kind::kChanged;
  Change change;
  std::vector<std::string> scenarios;
  std::vector<std::string> destinations;
};
using JobChanges = OrderedMap<std::string, JobChange>;

void Note(Kind kind, const Change& change, const std::string& scenario, JobChanges& entries) {
  JobChange& entry = entries[change.job().Id()];
  if (entry.scenarios.empty()) entry = {kind, change};
  entry.scenarios.push_back(scenario);
}

// Returns the jobs whose number of shards changes. Only their first shard is listed.
absl::flat_hash_set<std::string> Resharded(const ScenarioDiff& diff) {
  absl::flat_hash_set<std::string> ids;
  for (const Change& change : diff.changed) {
    if (change.before->shards() != change.after->shards()) ids.insert(change.after->UnshardedId());
  }
  return ids;
}

// Turns the removal of a job that is added elsewhere into a move, and empties the addition.
void FindMoves(JobChanges& removed, JobChanges& added) {
  const auto portable_id = [](const Job& job) {
    return absl::StrCat(job.Id().substr(job.workflow.size()), "\n", job.name);
  };
  absl::flat_hash_map<std::string, std::vector<JobChange*>> arrivals;
  for (auto& [id, entry] : added) arrivals[portable_id(*entry.change.after)].push_back(&entry);
  absl::flat_hash_map<std::string, int> departures;
  for (const auto& [id, entry] : removed) ++departures[portable_id(*entry.change.before)];

  for (auto& [id, entry] : removed) {
    const std::string portable = portable_id(*entry.change.before);
    JobChange* arrival = added.Find(id) != nullptr ? &added[id] : nullptr;
    if (arrival == nullptr && departures[portable] == 1 && arrivals[portable].size() == 1)
      arrival = arrivals[portable][0];
    if (arrival == nullptr || arrival->scenarios.empty()) continue;
    entry.kind = Kind::kMoved;
    entry.destinations = std::exchange(arrival->scenarios, {});
    entry.change.after = arrival->change.after;
    entry.change.edits = EditsBetween(*entry.change.before, *entry.change.after);
    // Conditions and groups on different events are not comparable.
    std::erase_if(entry.change.edits, [](const Edit& edit) {
      return edit.is_of_condition() || edit.aspect == Edit::Aspect::kSetting;
    });
  }
}

void FindSurvivors(JobChanges& removed, std::span<const plan::Plan> after) {
  absl::flat_hash_set<std::string_view> job_ids;
  for (const auto& [id, entry] : removed) job_ids.insert(entry.change.before->levels[0].job_id);
  for (const plan::Plan& plan : after) {
    for (const Job* job : plan.scenario.open ? Jobs() : PresentJobs(plan)) {
      if (!job_ids.contains(job->levels[0].job_id)) continue;
      const std::string id = job->Id();
      if (removed.Find(id) != nullptr && removed[id].kind == Kind::kRemoved)
        removed[id].destinations.push_back(plan.scenario.name);
    }
  }
}

std::vector<Group> GroupJobChanges(std::initializer_list<const JobChanges*> all) {
  using Names = std::vector<std::string>;
  OrderedMap<std::tuple<Kind, std::string, Names, Names>, Group> groups;
  for (const JobChanges* entries : all) {
    for (const auto& [id, entry] : *entries) {
      if (entry.scenarios.empty()) continue;
      const Change& change = entry.change;
      const std::string workflows = absl::StrCat(
          change.job().workflow, "\n", change.before != nullptr ? change.before->workflow : "");
      Group& group = groups[{entry.kind, workflows, entry.scenarios, entry.destinations}];
      if (group.jobs.empty()) group = {entry.kind, entry.scenarios, entry.destinations};
      group.jobs.push_back(change);
    }
  }
  std::vector<Group> sorted = Mapped(groups, [](const auto& it) { return it.second; });
  std::ranges::stable_sort(sorted, {}, [](const Group& group) {
    return std::tie(group.kind, group.jobs[0].job().workflow);
  });
  return sorted;
}

// Groups edits that read the same, or that come from the same location.
class EditGroups {
 public:
  void Add(const Change& change, const std::string& scenario) {
    const std::string id = change.after->Id();
    for (const Edit& edit : change.edits) {
      if (!IsImplied(edit, change)) Add(edit, change, id, scenario);
    }
  }

  std::vector<Group> Groups() && { return std::move(groups_); }

 private:
  // A status follows from its condition, and a name from the values that it shows.
  static bool IsImplied(const Edit& edit, const Change& change) {
    const auto has = [&](Edit::Aspect aspect) {
      return Contains(change.edits, aspect, &Edit::aspect);
    };
    if (edit.aspect == Edit::Aspect::kStatus) return has(Edit::Aspect::kCondition);
    const auto is_shown = [&](const Edit& it) {
      return (it.aspect == Edit::Aspect::kRunner || it.aspect == Edit::Aspect::kTimeout) &&
             absl::StrContains(change.after->name, it.after.value_or(""));
    };
    return edit.aspect == Edit::Aspect::kName &&
           (has(Edit::Aspect::kMatrix) || has(Edit::Aspect::kShards) ||
            std::ranges::any_of(change.edits, is_shown));
  }

  static std::string PlaceOf(const Edit& edit, const Change& change, const std::string& id,
                             const std::string& signature) {
    if (edit.aspect == Edit::Aspect::kName)
      return absl::StrCat("name\n", change.after->source().ToString());
    if (edit.aspect == Edit::Aspect::kUnevaluated) return absl::StrCat(edit.subject, "\n", id);
    if (edit.location.known()) return absl::StrCat(edit.subject, "\n", edit.location.ToString());
    return signature;
  }

  void Add(const Edit& edit, const Change& change, const std::string& id,
           const std::string& scenario) {
    // The same edit to the needs of a job and to those of a call reads as one.
    const std::string subject = edit.subject.starts_with("needs of ") ? "needs" : edit.subject;
    const std::string signature = edit.Signature().replace(0, edit.subject.size(), subject) +
                                  (edit.of_run ? "\nof the run" : "");
    const size_t at_place =
        positions_
            .try_emplace(PlaceOf(edit, change, id, signature),
                         positions_.contains(signature) ? positions_[signature] : groups_.size())
            .first->second;
    positions_.try_emplace(signature, at_place);
    if (at_place == groups_.size()) groups_.emplace_back();
    Group& group = groups_[at_place];
    if (seen_.emplace(at_place, "edit " + signature).second) group.edits.push_back(edit);
    if (group.edits[0].subject != edit.subject) group.edits[0].subject = subject;
    if (seen_.emplace(at_place, "job " + id).second)
      group.jobs.push_back({change.before, change.after});
    if (seen_.emplace(at_place, "on " + scenario).second) group.scenarios.push_back(scenario);
  }

  std::vector<Group> groups_;
  absl::flat_hash_map<std::string, size_t> positions_;  // By signature and by place.
  absl::flat_hash_set<std::pair<size_t, std::string>> seen_;
};

}  // namespace

std::vector<Group> Summarise(std::span<const ScenarioDiff> diffs,
                             std::span<const plan::Plan> after) {
  JobChanges removed;
  JobChanges added;
  JobChanges moved;
  EditGroups changed;
  for (const ScenarioDiff& diff : diffs) {
    const absl::flat_hash_set<std::string> resharded = Resharded(diff);
    const auto is_listed = [&](const Job& job) {
      return job.shard() == 1 || !resharded.contains(job.UnshardedId());
    };
    for (const Job* job : diff.removed) {
      if (is_listed(*job)) Note(Kind::kRemoved, {.before = job}, diff.scenario.name, removed);
    }
    for (const Job* job : diff.added) {
      if (is_listed(*job)) Note(Kind::kAdded, {.after = job}, diff.scenario.name, added);
    }
    for (const Change& change : diff.changed) {
      if (change.before->workflow != change.after->workflow) {
        Note(Kind::kMoved, change, diff.scenario.name, moved);
        moved[change.after->Id()].destinations.push_back(diff.scenario.name);
      } else if (is_listed(*change.after)) {
        changed.Add(change, diff.scenario.name);
      }
    }
  }
  FindMoves(removed, added);
  FindSurvivors(removed, after);
  std::vector<Group> groups = GroupJobChanges({&removed, &added, &moved});
  Append(groups, std::move(changed).Groups());
  return groups;
}

}  // namespace muster::diff

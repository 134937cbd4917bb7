#include "lib/diff/groups.h"

#include <algorithm>
#include <span>
#include <string>
#include <string_view>
#include <variant>

#include "absl/container/flat_hash_set.h"
#include "lib/base/containers.h"
#include "lib/diff/definitions.h"
#include "lib/diff/pairing.h"
#include "lib/diff/scenario_diff.h"
#include "lib/diff/values.h"
#include "lib/plan/job.h"

namespace muster::diff {
namespace {

using plan::Job;

}  // namespace

void Effect::Add(const Change& change, const std::string& scenario) {
  if (ids_.insert(change.job().Id()).second) jobs_.push_back(change);
  AppendUnique(scenarios_, scenario);
}

Jobs Group::jobs() const {
  Jobs all;
  for (const Effect* effect : {&removed, &added, &changed}) {
    for (const Change& change : effect->jobs()) all.push_back(&change.job());
  }
  return all;
}

bool Group::is_uneven_swap() const {
  const auto* edit = std::get_if<ValueEdit>(&cause);
  return edit != nullptr && edit->is_swap && edit->lost.size() == edit->gained.size() &&
         removed.jobs().size() != added.jobs().size();
}

Counts CountJobs(std::span<const Group> groups, bool of_catalog) {
  Counts counts;
  absl::flat_hash_set<std::string> counted;
  const auto count = [&](const Effect& effect) {
    return static_cast<int>(std::ranges::count_if(effect.jobs(), [&](const Change& it) {
      return it.job().workflow.empty() == of_catalog && counted.insert(it.job().Id()).second;
    }));
  };
  for (const Group& group : groups) {
    if (group.is_about_workflow()) continue;
    const Move* move = std::get_if<Move>(&group.cause);
    const auto* matrix = std::get_if<MatrixChange>(&group.cause);
    const bool moves = move != nullptr
                           ? move->before && move->after && move->before->file != move->after->file
                           : !group.removed.empty() && !group.added.empty();
    const int removed = count(group.removed);
    const int added = count(group.added);
    const int changed = count(group.changed);
    if (std::holds_alternative<ValueEdit>(group.cause)) {
      const int replaced = std::get<ValueEdit>(group.cause).is_swap ? std::min(removed, added) : 0;
      counts.replaced += replaced;
      counts.removed += removed - replaced;
      counts.added += added - replaced;
    } else if (std::holds_alternative<ConditionChange>(group.cause) ||
               (matrix != nullptr && matrix->involves_unknown())) {
      counts.changed += std::max(removed, added);
    } else if (moves) {
      counts.moved += std::max(removed, added) + changed;
      continue;
    } else {
      (group.elsewhere.empty() || of_catalog ? counts.removed : counts.changed) += removed;
      (group.elsewhere.empty() ? counts.added : counts.changed) += added;
    }
    counts.changed += changed;
  }
  return counts;
}

void FindOtherScenarios(std::span<const ScenarioDiff> diffs, Group& group) {
  const bool after = !group.removed.empty() || group.added.empty();
  const Effect& kept = after ? group.changed : group.added;
  const Effect& effect = group.removed.empty() ? kept : group.removed;
  absl::flat_hash_set<std::string_view> job_ids;
  absl::flat_hash_set<std::string> ids;
  for (const Change& change : effect.jobs()) {
    job_ids.insert(change.job().levels[0].job_id);
    ids.insert(change.job().Id());
  }
  for (const ScenarioDiff& diff : diffs) {
    const std::string& name = diff.scenario.name;
    group.in_narrowed_scenario |= diff.is_narrowed && Contains(effect.scenarios(), name);
    if (diff.scenario.open || Contains(effect.scenarios(), name) ||
        Contains(group.added.scenarios(), name))
      continue;
    if (std::ranges::any_of((after ? diff.head : diff.base)->jobs, [&](const Job& job) {
          return job.status != plan::Status::kSkipped && job_ids.contains(job.levels[0].job_id) &&
                 ids.contains(job.Id());
        }))
      group.elsewhere.push_back(name);
  }
}

}  // namespace muster::diff

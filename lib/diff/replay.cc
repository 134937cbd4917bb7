#include "lib/diff/replay.h"

#include <algorithm>
#include <cmath>
#include <functional>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "lib/base/containers.h"
#include "lib/plan/job.h"
#include "lib/plan/replay.h"

namespace muster::diff {
namespace {

using Count = plan::Replay::Count;

Count CountOf(const plan::Replay& replay, const std::string& id) {
  const Count* found = replay.jobs.Find(id);
  return found == nullptr ? Count() : *found;
}

}  // namespace

std::vector<Replay::Change> Replay::Changes() const {
  // A job whose id alone changes is still the same check.
  OrderedMap<std::pair<std::string, std::string>, Change> by_name;
  for (const auto& [replay, side] :
       {std::pair(&before, &Change::before), std::pair(&after, &Change::after)}) {
    for (const auto& [id, count] : replay->jobs) {
      Change& change = by_name[{count.workflow, count.name}];
      change.before.workflow = change.after.workflow = count.workflow;
      change.before.name = change.after.name = count.name;
      (change.*side).runs += count.runs;
      (change.*side).depends += count.depends;
    }
  }
  std::vector<Change> changes = Mapped(by_name, [](const auto& it) { return it.second; });
  const auto distance = [](const Change& it) {
    return std::abs(it.after.runs - it.before.runs) +
           std::abs(it.after.depends - it.before.depends);
  };
  std::erase_if(changes, [&](const Change& it) { return distance(it) == 0; });
  std::ranges::stable_sort(changes, std::greater(), distance);
  return changes;
}

std::optional<Replay::Shares> Replay::SharesOf(const plan::Job& old_job,
                                               const plan::Job& new_job) const {
  const Count old_count = CountOf(before, old_job.Id());
  const Count new_count = CountOf(after, new_job.Id());
  if (old_count.depends > 0 || new_count.depends > 0) return std::nullopt;
  const double commits = before.commits;
  return Shares{old_count.runs / commits, new_count.runs / commits};
}

}  // namespace muster::diff

#include "lib/diff/required.h"

#include <map>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "lib/base/containers.h"
#include "lib/catalog/facts.h"
#include "lib/plan/job.h"
#include "lib/required/merge_gate.h"

namespace muster::diff {

using required::Gate;
using required::MergeGates;
using Level = required::Reporting::Level;

std::vector<LoosenedGate> FindLoosened(const MergeGates& before, const MergeGates& after,
                                       std::span<const catalog::RequiredCheck> checks) {
  std::map<std::string, const plan::Job*> uncovered = after.AllJobs();
  for (const catalog::RequiredCheck& check : checks) {
    for (const auto& [key, job] : after.AwaitedBy(check.name)) uncovered.erase(key);
  }
  std::vector<LoosenedGate> loosened;
  for (const catalog::RequiredCheck& check : checks) {
    const std::vector<const plan::Job*> reporters = after.Find(check.name, Gate::kPullRequest).jobs;
    if (reporters.empty()) continue;
    LoosenedGate gate{.check = check.name, .location = reporters[0]->source()};
    for (const auto& [key, job] : before.AwaitedBy(check.name)) {
      if (uncovered.contains(key)) gate.jobs.push_back(job->JobIds());
    }
    if (!gate.jobs.empty()) loosened.push_back(std::move(gate));
  }
  return loosened;
}

std::vector<Endangered> FindEndangered(const MergeGates& before, const MergeGates& after,
                                       std::span<const catalog::RequiredCheck> checks) {
  std::vector<Endangered> endangered;
  for (const catalog::RequiredCheck& check : checks) {
    for (const Gate gate :
         (after.InUse().size() > before.InUse().size() ? after : before).InUse()) {
      // A queue that is new will wait for all that pull requests did.
      const required::Reporting was =
          before.Find(check.name, Contains(before.InUse(), gate) ? gate : Gate::kPullRequest);
      const required::Reporting is = after.Find(check.name, gate);
      // With a broken workflow at the base, any name might have reported.
      const plan::Job* reporter = was.jobs.empty() ? was.suspect : was.jobs[0];
      if (is.level >= was.level || reporter == nullptr) continue;
      Endangered found{check.name, gate, is.level, reporter->source(), is.obstacle};
      if (is.level == Level::kNever) found.new_names = after.NamesOf(*reporter, gate);
      std::erase_if(found.new_names, [&](const std::string& name) {
        return before.Find(name, gate).level > Level::kUnknown;
      });
      endangered.push_back(std::move(found));
    }
  }
  return endangered;
}

}  // namespace muster::diff

#include "lib/diff/required.h"

#include <span>
#include <string>
#include <utility>
#include <vector>

#include "absl/status/statusor.h"
#include "lib/base/containers.h"
#include "lib/base/status_macros.h"
#include "lib/catalog/facts.h"
#include "lib/coverage/merge_gate.h"
#include "lib/plan/job.h"
#include "lib/plan/scenario.h"
#include "lib/planner/project.h"

namespace muster::diff {

using coverage::Gate;
using coverage::MergeGates;
using Level = coverage::Reporting::Level;

absl::StatusOr<std::vector<Endangered>> FindEndangered(
    const planner::Project& base, const planner::Project& head,
    std::span<const catalog::RequiredCheck> checks, const plan::Scenario& settings) {
  std::vector<Endangered> endangered;
  if (checks.empty()) return endangered;
  ASSIGN_OR_RETURN(const MergeGates before, MergeGates::Of(base, settings));
  ASSIGN_OR_RETURN(const MergeGates after, MergeGates::Of(head, settings));
  for (const catalog::RequiredCheck& check : checks) {
    for (const Gate gate :
         (after.InUse().size() > before.InUse().size() ? after : before).InUse()) {
      // A queue that is new will wait for all that pull requests did.
      const coverage::Reporting was =
          before.Find(check.name, Contains(before.InUse(), gate) ? gate : Gate::kPullRequest);
      const coverage::Reporting is = after.Find(check.name, gate);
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

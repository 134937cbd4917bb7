#include "lib/planner/both_sides.h"

#include <algorithm>
#include <array>
#include <cstddef>
#include <map>
#include <memory>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/strings/str_cat.h"
#include "lib/base/status_macros.h"
#include "lib/expr/source.h"
#include "lib/host/parallel.h"
#include "lib/plan/job.h"
#include "lib/plan/plan.h"
#include "lib/plan/scenario.h"
#include "lib/planner/plans.h"
#include "lib/planner/project.h"

namespace muster::planner {
namespace {

using Plans = std::vector<std::vector<plan::Plan>>;
using Options = std::array<PlanOptions, 2>;

// By workflow and name.
using Doubted =
    std::map<std::pair<std::string, std::string>, std::shared_ptr<const expr::DecidingStep>>;

Doubted DoubtedIn(const plan::Plan& plan) {
  Doubted doubted;
  for (const plan::Job& job : plan.jobs) {
    for (const auto& source : job.Unknowns()) {
      if (source->step != nullptr && source->step->doubt)
        doubted[{job.workflow, source->name}] = source->step;
    }
  }
  return doubted;
}

// Whether the plan has the job whose output this is.
bool HasProducer(const plan::Plan& plan, const std::string& workflow, const std::string& output) {
  const plan::Run* run = plan.RunOf(workflow);
  return run != nullptr && std::ranges::any_of(run->visits, [&](const auto& visit) {
           return output.starts_with(absl::StrCat("needs.", visit->job_ids, "."));
         });
}

void BarOneSided(const plan::Plan& plan, const plan::Plan& other, bool is_base, Options& options) {
  const Doubted others = DoubtedIn(other);
  for (const auto& [key, step] : DoubtedIn(plan)) {
    const auto& [workflow, name] = key;
    if (others.contains(key) || !HasProducer(other, workflow, name)) continue;
    auto mirrored = std::make_shared<expr::DecidingStep>(*step);
    mirrored->doubt->why =
        absl::StrCat(is_base ? "before" : "after", " the change, ", step->doubt->why);
    options[is_base ? 0 : 1].barred[workflow].try_emplace(name, step);
    options[is_base ? 1 : 0].barred[workflow].try_emplace(name, mirrored);
  }
}

absl::StatusOr<Plans> PlanEach(const std::array<const Project*, 2>& projects,
                               std::span<const plan::Scenario> scenarios, const Options& options) {
  // Each machine runs one step at a time.
  auto base = InBackground([&] { return MakePlans(*projects[0], scenarios, options[0]); });
  Plans plans(2);
  ASSIGN_OR_RETURN(plans[1], MakePlans(*projects[1], scenarios, options[1]));
  ASSIGN_OR_RETURN(plans[0], base.get());
  return plans;
}

}  // namespace

absl::StatusOr<Plans> PlanBothSides(const std::array<const Project*, 2>& projects,
                                    std::span<const plan::Scenario> scenarios) {
  if (projects[0]->machine == nullptr) return MakePlans(projects, scenarios, {.trace = true});
  Options options = {{{.trace = true}, {.trace = true}}};
  ASSIGN_OR_RETURN(Plans plans, PlanEach(projects, scenarios, options));
  for (size_t i = 0; i < scenarios.size(); ++i) {
    BarOneSided(plans[0][i], plans[1][i], /*is_base=*/true, options);
    BarOneSided(plans[1][i], plans[0][i], /*is_base=*/false, options);
  }
  if (options[0].barred.empty()) return plans;
  return PlanEach(projects, scenarios, options);
}

}  // namespace muster::planner

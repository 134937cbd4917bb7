#include "lib/planner/remedies.h"

#include <algorithm>
#include <cstddef>
#include <optional>
#include <span>
#include <string>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "lib/base/groups.h"
#include "lib/base/wording.h"
#include "lib/plan/job.h"
#include "lib/plan/plan.h"
#include "lib/plan/scenario.h"
#include "lib/planner/plans.h"
#include "lib/planner/project.h"
#include "re2/re2.h"

namespace muster::planner {
namespace {

constexpr size_t kMostTries = 8;

bool StartsIn(const plan::Job& job, const plan::Job& other) {
  return other.status != plan::Status::kSkipped && other.workflow == job.workflow &&
         absl::StrCat(other.JobIds(), "/").starts_with(job.JobIds() + "/");
}

// The flags that a term of a condition suggests, each with the scenario that it gives.
void AddCandidates(const std::string& term, const plan::Scenario& scenario,
                   OrderedMap<std::string, plan::Scenario>& candidates) {
  static const LazyRE2 kLabel = {R"re(contains\(.*labels.*, '"?([^'"]+)"?'\))re"};
  static const LazyRE2 kNewLabel = {R"(github\.event\.label\.name == '([^']+)')"};
  static const LazyRE2 kInput = {R"((!?)inputs\.([\w-]+)(?: == '?([^']*)'?)?)"};
  plan::Scenario changed = scenario;
  std::string name;
  if (std::string negated, value; RE2::FullMatch(term, *kInput, &negated, &name, &value)) {
    if (value.empty()) value = negated.empty() ? "true" : "false";
    changed.inputs.emplace_back(name, value);
    candidates[absl::StrCat("--input ", name, "=", value)] = changed;
  } else if (RE2::FullMatch(term, *kLabel, &name) || RE2::FullMatch(term, *kNewLabel, &name)) {
    changed.labels.push_back(name);
    const std::string flag =
        absl::StrCat("--label ", absl::StrContains(name, ' ') ? Quote(name) : name);
    candidates[flag] = changed;
    changed.activity_type = "labeled";
    candidates["--type labeled " + flag] = changed;
  }
}

}  // namespace

std::optional<std::string> FindRemedy(const Project& project, const plan::Scenario& scenario,
                                      const plan::Job& job,
                                      std::span<const plan::Plan> open_plans) {
  OrderedMap<std::string, plan::Scenario> candidates;
  for (const plan::Plan& plan : open_plans) {
    if (!plan.scenario.open || plan.scenario.event != scenario.event) continue;
    const auto found =
        std::ranges::find_if(plan.jobs, [&](const plan::Job& it) { return StartsIn(job, it); });
    if (found == plan.jobs.end()) continue;
    for (const std::string& term : found->get().condition.Terms()) {
      if (candidates.size() < kMostTries) AddCandidates(term, scenario, candidates);
    }
  }
  for (const auto& [flag, changed] : candidates) {
    const auto plans = MakePlans(project, {&changed, 1});
    if (plans.ok() && std::ranges::any_of(plans->front().jobs,
                                          [&](const plan::Job& it) { return StartsIn(job, it); }))
      return flag;
  }
  return std::nullopt;
}

}  // namespace muster::planner

#include "lib/planner/remedies.h"

#include <algorithm>
#include <cstddef>
#include <optional>
#include <span>
#include <string>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/strip.h"
#include "lib/base/groups.h"
#include "lib/base/wording.h"
#include "lib/expr/source.h"
#include "lib/expr/unknown.h"
#include "lib/logic/variable.h"
#include "lib/plan/job.h"
#include "lib/plan/plan.h"
#include "lib/plan/scenario.h"
#include "lib/planner/plans.h"
#include "lib/planner/project.h"

namespace muster::planner {
namespace {

constexpr size_t kMostTries = 8;

bool StartsIn(const plan::Job& job, const plan::Job& other) {
  return other.status != plan::Status::kSkipped && other.workflow == job.workflow &&
         absl::StrCat(other.JobIds(), "/").starts_with(job.JobIds() + "/");
}

// Whether a variable is made of the pull request's labels, or of the one that was just added.
bool IsAboutLabels(const expr::Sources& sources) {
  return sources.size() == 1 &&
         (absl::StartsWithIgnoreCase(sources[0]->name, "github.event.pull_request.labels") ||
          absl::EqualsIgnoreCase(sources[0]->name, "github.event.label.name"));
}

// The flags that would make an atom hold, each with the scenario that it gives.
void AddCandidates(const expr::Condition& atom, const plan::Scenario& scenario,
                   OrderedMap<std::string, plan::Scenario>& candidates) {
  const logic::Test& test = atom.atom()->test;
  const expr::Sources sources = expr::SourcesOf(atom);
  const bool is_truth = test.kind == logic::Test::Kind::kTruthy;
  if (!is_truth && !atom.positive()) return;
  plan::Scenario changed = scenario;
  if (sources.size() == 1 && sources[0]->kind == expr::Source::Kind::kInput) {
    const std::string name(absl::StripPrefix(sources[0]->name, "inputs."));
    const std::string truth = atom.positive() ? "true" : "false";
    changed.inputs.emplace_back(name, is_truth ? truth : test.written);
    candidates[absl::StrCat("--input ", name, "=", changed.inputs.back().second)] = changed;
  } else if (!is_truth && IsAboutLabels(sources)) {
    // A label is also looked for in the JSON of them all.
    const std::string name = absl::StrReplaceAll(test.written, {{"\"", ""}});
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
    for (const expr::Condition& atom : found->get().condition.Atoms()) {
      if (candidates.size() < kMostTries) AddCandidates(atom, scenario, candidates);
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

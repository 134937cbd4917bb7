#include "tests/support/same_plans.h"

#include <algorithm>
#include <array>
#include <cstddef>
#include <span>
#include <string>
#include <vector>

#include "absl/hash/hash.h"
#include "absl/strings/str_cat.h"
#include "lib/base/containers.h"
#include "lib/base/file_tree.h"
#include "lib/expr/describe.h"
#include "lib/expr/source.h"
#include "lib/plan/definition.h"
#include "lib/plan/job.h"
#include "lib/plan/plan.h"
#include "lib/plan/scenario.h"
#include "lib/plan/settings.h"
#include "lib/planner/plans.h"
#include "lib/planner/project.h"
#include "lib/planner/scenarios.h"
#include "tests/support/project.h"

namespace muster::testing {
namespace {

std::string SourcesText(const expr::Sources& sources) {
  return JoinMapped(sources, ", ", [](const auto& it) {
    return absl::StrCat(
        it->name, " ", it->hint, " ", it->location.ToString(), " #",
        absl::HashOf(it->input_digests == nullptr ? expr::InputDigests() : *it->input_digests));
  });
}

std::vector<std::string> Lines(const plan::Plan& plan) {
  std::vector<std::string> lines;
  for (const plan::Job& job : plan.jobs) {
    lines.push_back(absl::StrCat(job.Id(), " ", job.name, " ", plan::NameOf(job.status), " if ",
                                 job.condition.ToString(), " given ", SourcesText(job.Unknowns()),
                                 " on ", job.RunnerText(), " ", job.runner_location.ToString(),
                                 " for ", job.TimeoutText(), " with ",
                                 expr::Describe(job.Matrix())));
    for (const plan::Level& level : job.levels) lines.push_back(level.run_if.ToString());
    for (const auto& [part, value] : job.unevaluated)
      lines.push_back(absl::StrCat(part, ": ", expr::Display(value)));
    for (const plan::Setting& setting : plan::SettingsOf(job))
      lines.push_back(absl::StrCat(setting.name, ": ", setting.value));
  }
  for (const plan::Run& run : plan.runs) {
    lines.push_back(absl::StrCat(run.workflow, " if ", run.starts.ToString(), " visits ",
                                 JoinMapped(run.visits, " ", &plan::Visit::job_ids), "\n",
                                 run.problems.ToString()));
    for (const auto& [name, workflow] : run.upstreams)
      lines.push_back(absl::StrCat("after ", name, " in ", workflow));
  }
  lines.emplace_back("the end");
  return lines;
}

std::string Difference(const std::vector<plan::Plan>& quick, const std::vector<plan::Plan>& plain) {
  if (quick.size() != plain.size()) return absl::StrCat(quick.size(), " plans, not ", plain.size());
  for (size_t i = 0; i < quick.size(); ++i) {
    const std::vector<std::string> got = Lines(quick[i]);
    const std::vector<std::string> want = Lines(plain[i]);
    if (const auto [a, b] = std::ranges::mismatch(got, want); a != got.end())
      return absl::StrCat("on ", quick[i].scenario.name, ": ", *a, "\nis not\n", *b);
  }
  return "";
}

}  // namespace

std::vector<plan::Scenario> AllScenarios(std::span<const planner::Project* const> projects) {
  std::vector<plan::Scenario> scenarios = planner::OrdinaryScenarios(projects);
  Append(scenarios, planner::OpenScenarios(projects));
  return scenarios;
}

std::string DifferenceFromShortCuts(const planner::Project& project) {
  const std::vector<plan::Scenario> scenarios = AllScenarios(std::array{&project});
  const auto quick = planner::MakePlans(project, scenarios, {.trace = true});
  const auto plain =
      planner::MakePlans(project, scenarios, {.trace = true, .reuse = false, .in_parallel = false});
  if (quick.status().code() != plain.status().code())
    return absl::StrCat(quick.status().ToString(), "\nis not\n", plain.status().ToString());
  return quick.ok() ? Difference(*quick, *plain) : "";
}

std::string DifferenceFromSharing(const MemoryTree::Files& base, const MemoryTree::Files& head) {
  const planner::Project earlier = LoadProject(base);
  const planner::Project later = LoadProject(head, {.earlier = &earlier});
  const std::array both = {&earlier, &later};
  const std::vector<plan::Scenario> scenarios = AllScenarios(both);
  return Difference(planner::MakePlans(both, scenarios, {.trace = true}).value().back(),
                    planner::MakePlans(LoadProject(head), scenarios, {.trace = true}).value());
}

}  // namespace muster::testing

#include "lib/coverage/axis_coverage.h"

#include <algorithm>
#include <span>
#include <string>
#include <string_view>
#include <tuple>
#include <utility>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/container/flat_hash_set.h"
#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "lib/base/containers.h"
#include "lib/base/unicode.h"
#include "lib/expr/describe.h"
#include "lib/expr/value.h"
#include "lib/plan/job.h"

namespace muster::coverage {
namespace {

using AxisValue = std::pair<std::string, std::string>;
using Kind = Remainder::Kind;

struct JobInScenario {
  std::string_view scenario;
  const plan::Job* job;
  bool open = false;
};

// GitHub ignores the case of a matrix's keys.
AxisValue Folded(const AxisValue& value) {
  return {absl::AsciiStrToLower(value.first), value.second};
}

plan::Coordinates TestedValues(const plan::Job& job) {
  plan::Coordinates values = job.AxisValues();
  // An axis such as `os` is tested in its own right, though it also picks the runner.
  const auto is_own_axis = [&](const std::string& axis) {
    if (absl::StrContainsIgnoreCase(axis, "runner") || absl::StrContainsIgnoreCase(axis, "timeout"))
      return false;
    return EqualsFolded(axis, "os") || std::ranges::any_of(job.levels, [&](const plan::Level& it) {
             return it.catalog_key || Contains(it.axes, axis);
           });
  };
  std::erase_if(values, [&](const AxisValue& value) {
    return value.second.empty() || (job.IsSetting(value.second) && !is_own_axis(value.first));
  });
  return values;
}

// A row may take several values of an axis at once, as a list.
plan::Coordinates CoveredValues(const plan::Job& job) {
  plan::Coordinates values = job.RowValues();
  for (const plan::Level& level : job.levels) {
    if (!level.row.is_object()) continue;
    for (const auto& [axis, value] : level.row.object().members) {
      if (!value.is_array()) continue;
      for (const expr::Value& item : value.array().items)
        values.emplace_back(axis, expr::Display(item));
    }
  }
  return values;
}

// Returns the values that only the remaining jobs have, on the other axis with the most of them.
std::vector<std::string> Partners(const std::string& own_axis, std::span<const JobInScenario> lost,
                                  std::span<const JobInScenario> left) {
  absl::flat_hash_set<std::string> lost_axes;
  absl::flat_hash_set<AxisValue> seen;
  for (const JobInScenario& it : lost) {
    for (const AxisValue& value : TestedValues(*it.job)) {
      lost_axes.insert(value.first);
      seen.insert(value);
    }
  }
  Groups<std::string, std::string> partners;
  for (const JobInScenario& it : left) {
    for (const auto& [axis, value] : TestedValues(*it.job)) {
      if (axis != own_axis && lost_axes.contains(axis) && seen.emplace(axis, value).second)
        partners[axis].push_back(value);
    }
  }
  const auto most =
      std::ranges::max_element(partners, {}, [](const auto& it) { return it.second.size(); });
  return most == partners.end() ? std::vector<std::string>() : most->second;
}

// A workflow, and the id of one of its jobs.
using Definition = std::pair<std::string_view, std::string_view>;
using Definitions = absl::flat_hash_set<Definition>;

Definition DefinitionOf(const plan::Job& job) { return {job.workflow, job.levels[0].job_id}; }

// For each job definition, the axes with an unknown value. An empty name stands for all axes.
using Gaps = absl::flat_hash_set<std::pair<Definition, std::string>>;

void AddGaps(const plan::Job& job, Gaps& gaps) {
  if (job.unexpanded || job.unresolved) gaps.emplace(DefinitionOf(job), "");
  for (const plan::Level& level : job.levels) {
    if (!level.row.is_object()) continue;
    for (const auto& [axis, value] : level.row.object().members) {
      if (!value.IsFullyKnown()) gaps.emplace(DefinitionOf(job), absl::AsciiStrToLower(axis));
    }
  }
}

std::pair<Kind, std::vector<std::string>> FindWhatRemains(const std::string& axis,
                                                          std::span<const JobInScenario> lost,
                                                          std::span<const JobInScenario> left,
                                                          const Gaps& gaps) {
  const auto may_hide = [&](const JobInScenario& it) {
    return gaps.contains({DefinitionOf(*it.job), ""}) ||
           gaps.contains({DefinitionOf(*it.job), axis});
  };
  if (left.empty())
    return {std::ranges::any_of(lost, may_hide) ? Kind::kUnknown : Kind::kNothing, {}};
  absl::flat_hash_set<std::string_view> affected;
  for (const JobInScenario& it : lost) affected.insert(it.scenario);
  std::vector<JobInScenario> beside;
  std::vector<std::string> names;
  absl::flat_hash_set<std::string_view> named;
  const auto name = [&](std::string_view it) {
    if (named.insert(it).second) names.emplace_back(it);
  };
  for (const JobInScenario& it : left) {
    if (affected.contains(it.scenario)) beside.push_back(it);
  }
  if (beside.empty()) {
    const bool only_open = std::ranges::all_of(left, &JobInScenario::open);
    for (const JobInScenario& it : left) {
      if (it.open == only_open) name(it.scenario);
    }
    return {Kind::kElsewhere, names};
  }
  // Other rows of the same jobs are more relevant than an axis of the same name in another job.
  Definitions definitions;
  for (const JobInScenario& it : lost) definitions.insert(DefinitionOf(*it.job));
  std::vector<JobInScenario> nearest = beside;
  std::erase_if(nearest, [&](const JobInScenario& it) {
    return !definitions.contains(DefinitionOf(*it.job));
  });
  if (!nearest.empty()) beside = nearest;
  names = Partners(axis, lost, beside);
  if (!names.empty()) return {Kind::kPartners, names};
  for (const JobInScenario& it : beside) name(it.job->levels[0].job_id);
  return {Kind::kJobs, names};
}

}  // namespace

std::vector<Remainder> FindRemainders(std::span<const ScenarioJobs> lost,
                                      std::span<const ScenarioJobs> remaining) {
  Groups<AxisValue, JobInScenario> losses;
  for (const auto& [scenario, jobs, open] : lost) {
    for (const plan::Job* job : jobs) {
      for (const AxisValue& value : TestedValues(*job))
        losses[Folded(value)].push_back({scenario, job});
    }
  }
  if (losses.empty()) return {};

  absl::flat_hash_map<AxisValue, std::vector<JobInScenario>> left;
  Gaps gaps;
  for (const auto& [scenario, jobs, open] : remaining) {
    for (const plan::Job* job : jobs) {
      if (!open) AddGaps(*job, gaps);
      for (const AxisValue& value : CoveredValues(*job)) {
        if (losses.Find(Folded(value)) != nullptr)
          left[Folded(value)].push_back({scenario, job, open});
      }
    }
  }

  Groups<std::tuple<Kind, std::string, std::vector<std::string>>, std::string> alike;
  for (const auto& [value, lost_jobs] : losses) {
    const auto [kind, cover] = FindWhatRemains(value.first, lost_jobs, left[value], gaps);
    alike[{kind, value.first, cover}].push_back(value.second);
  }
  std::vector<Remainder> remainders = Mapped(alike, [](const auto& group) {
    const auto& [kind, axis, cover] = group.first;
    return Remainder{kind, axis, group.second, cover};
  });
  std::ranges::stable_sort(remainders, {}, &Remainder::kind);
  return remainders;
}

}  // namespace muster::coverage

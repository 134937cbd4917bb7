#include "lib/coverage/axis_coverage.h"

#include <algorithm>
#include <ranges>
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
#include "absl/strings/str_cat.h"
#include "lib/base/containers.h"
#include "lib/base/path.h"
#include "lib/base/unicode.h"
#include "lib/expr/describe.h"
#include "lib/expr/value.h"
#include "lib/plan/job.h"
#include "re2/re2.h"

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

// Whether the axis only numbers the parts of a job's work, so that fewer values test no less.
bool NumbersShards(const plan::Job& job, const AxisValue& value) {
  static constexpr LazyRE2 kOneOfSeveral = {R"(\d+ ?(/|of) ?\d+)"};
  static constexpr LazyRE2 kShardName = {
      "(?i)shard|chunk|split|part|group|batch|slice|bucket|index"};
  static constexpr LazyRE2 kVersionName = {"(?i)^v$|ver|api|abi|major|level|opt"};
  if (RE2::FullMatch(value.second, *kOneOfSeveral)) return true;
  if (!std::ranges::all_of(value.second, absl::ascii_isdigit)) return false;
  if (RE2::PartialMatch(value.first, *kShardName)) return true;
  for (const plan::Level& level : job.levels) {
    if (level.visit == nullptr || level.visit->matrix == nullptr) continue;
    const expr::Value* values = level.visit->matrix->source.Find(value.first);
    if (values == nullptr || !values->is_array() || values->array().items.size() < 3) continue;
    const std::vector<double> numbers = Mapped(values->array().items, [](const expr::Value& it) {
      return it.is_scalar() ? expr::ToNumber(it) : -1;
    });
    return (numbers[0] == 0 || numbers[0] == 1) && !RE2::PartialMatch(value.first, *kVersionName) &&
           std::ranges::adjacent_find(numbers, [](double a, double b) { return b != a + 1; }) ==
               numbers.end();
  }
  return false;
}

// A value that is a mapping goes by its `name`, unless another of its axis has the same.
plan::Coordinates ByName(const plan::Job& job, plan::Coordinates values) {
  const auto name_of = [](const expr::Value* it) {
    const expr::Value* name = it == nullptr ? nullptr : it->Find("name");
    return name != nullptr && name->is_string() ? name->string() : "";
  };
  for (const plan::Level& level : job.levels) {
    if (level.visit == nullptr || level.visit->matrix == nullptr) continue;
    for (auto& [axis, value] : values) {
      const std::string name = name_of(level.row.Find(axis));
      const expr::Value* all = name.empty() ? nullptr : level.visit->matrix->source.Find(axis);
      if (all != nullptr && all->is_array() &&
          std::ranges::count(all->array().items, name,
                             [&](const expr::Value& it) { return name_of(&it); }) == 1)
        value = name;
    }
  }
  return values;
}

plan::Coordinates TestedValues(const plan::Job& job) {
  plan::Coordinates values = ByName(job, job.AxisValues());
  // An axis such as `os` is tested in its own right, though it also picks the runner.
  const auto is_own_axis = [&](const std::string& axis) {
    if (absl::StrContainsIgnoreCase(axis, "runner") || absl::StrContainsIgnoreCase(axis, "timeout"))
      return false;
    return EqualsFolded(axis, "os") || std::ranges::any_of(job.levels, [&](const plan::Level& it) {
             return it.catalog_key || Contains(it.axes, axis);
           });
  };
  std::erase_if(values, [&](const AxisValue& value) {
    return value.second.empty() || NumbersShards(job, value) ||
           (job.IsSetting(value.second) && !is_own_axis(value.first));
  });
  return values;
}

// A row may take several values of an axis at once, as a list.
plan::Coordinates CoveredValues(const plan::Job& job) {
  plan::Coordinates values = ByName(job, job.RowValues());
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

// Returns the remaining jobs' values on the other axis that best tells them from the lost jobs.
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
  struct Values {
    std::vector<std::string> all;
    int only_left = 0;
  };
  OrderedMap<std::string, Values> partners;
  absl::flat_hash_set<AxisValue> listed;
  for (const JobInScenario& it : left) {
    for (const AxisValue& value : TestedValues(*it.job)) {
      if (EqualsFolded(value.first, own_axis) || !lost_axes.contains(value.first) ||
          !listed.insert(value).second)
        continue;
      partners[value.first].all.push_back(value.second);
      partners[value.first].only_left += seen.contains(value) ? 0 : 1;
    }
  }
  const auto most =
      std::ranges::max_element(partners, {}, [](const auto& it) { return it.second.only_left; });
  return most == partners.end() || most->second.only_left == 0 ? std::vector<std::string>()
                                                               : most->second.all;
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
  absl::flat_hash_set<std::string> named;
  const auto name = [&](std::string_view it) {
    if (named.emplace(it).second) names.emplace_back(it);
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
  for (const JobInScenario& it : beside) {
    const auto [workflow, id] = DefinitionOf(*it.job);
    const bool is_namesake = nearest.empty() && Contains(definitions, id, &Definition::second);
    name(is_namesake ? absl::StrCat(id, " of ", BaseName(std::string(workflow))) : std::string(id));
  }
  return {Kind::kJobs, names};
}

// The values that each job definition still has in each scenario.
class Survivors {
 public:
  void Add(const JobInScenario& it, const plan::Coordinates& values) {
    for (const AxisValue& value : values)
      kept_[{DefinitionOf(*it.job), it.scenario}].insert(Folded(value));
  }

  // Whether the value is no loss to any of the jobs that had it.
  bool Explain(std::span<const JobInScenario> lost, const AxisValue& value) const {
    return std::ranges::all_of(lost, [&](const JobInScenario& it) {
      return WentWithAnother(it, value) || HasRenamed(it, value);
    });
  }

  // Whether the lost job's siblings have the value under a key that it does not have.
  bool HasRenamed(const JobInScenario& lost, const AxisValue& value) const {
    const auto kept = kept_.find({DefinitionOf(*lost.job), lost.scenario});
    if (kept == kept_.end() || Contains(kept->second, value.first, &AxisValue::first)) return false;
    const plan::Coordinates own = Mapped(lost.job->RowValues(), Folded);
    return std::ranges::any_of(kept->second, [&](const AxisValue& it) {
      return it.second == value.second && !Contains(own, it.first, &AxisValue::first);
    });
  }

  // Whether the job went because another of its values did, while this one stays.
  bool WentWithAnother(const JobInScenario& lost, const AxisValue& value) const {
    const auto kept = kept_.find({DefinitionOf(*lost.job), lost.scenario});
    return kept != kept_.end() && kept->second.contains(value) &&
           std::ranges::any_of(ByName(*lost.job, lost.job->AxisValues()), [&](const AxisValue& it) {
             return !kept->second.contains(Folded(it));
           });
  }

 private:
  absl::flat_hash_map<std::pair<Definition, std::string_view>, absl::flat_hash_set<AxisValue>>
      kept_;
};

}  // namespace

std::vector<Remainder> FindRemainders(std::span<const ScenarioJobs> lost,
                                      std::span<const ScenarioJobs> remaining) {
  Groups<AxisValue, JobInScenario> losses;
  Definitions definitions;
  for (const auto& [scenario, jobs, open] : lost) {
    for (const plan::Job* job : jobs) {
      definitions.insert(DefinitionOf(*job));
      for (const AxisValue& value : TestedValues(*job))
        losses[Folded(value)].push_back({scenario, job});
    }
  }
  if (losses.empty()) return {};

  absl::flat_hash_map<AxisValue, std::vector<JobInScenario>> left;
  Gaps gaps;
  Survivors survivors;
  const auto is_lost = [&](const AxisValue& it) { return losses.Find(it) != nullptr; };

  for (const auto& [scenario, jobs, open] : remaining) {
    for (const plan::Job* job : jobs) {
      if (!open) AddGaps(*job, gaps);
      const plan::Coordinates values = CoveredValues(*job);
      if (definitions.contains(DefinitionOf(*job))) survivors.Add({scenario, job}, values);
      for (const AxisValue& value :
           values | std::views::transform(Folded) | std::views::filter(is_lost))
        left[value].push_back({scenario, job, open});
    }
  }

  Groups<std::tuple<Kind, std::string, std::vector<std::string>>, std::string> alike;
  for (const auto& [value, lost_jobs] : losses) {
    if (survivors.Explain(lost_jobs, value)) continue;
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

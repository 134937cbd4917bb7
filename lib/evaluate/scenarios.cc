#include "lib/evaluate/scenarios.h"

#include <algorithm>
#include <cstddef>
#include <map>
#include <optional>
#include <set>
#include <span>
#include <string>
#include <tuple>
#include <utility>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/strip.h"
#include "lib/base/containers.h"
#include "lib/evaluate/contexts.h"
#include "lib/glob/glob.h"
#include "lib/plan/scenario.h"
#include "lib/workflow/read_triggers.h"
#include "lib/workflow/workflow.h"

namespace muster::evaluate {
namespace {

using plan::Scenario;

std::vector<const glob::Glob*> PlainGlobs(const std::optional<workflow::GlobFilter>& filter) {
  std::vector<const glob::Glob*> globs;
  if (!filter || filter->ignores) return globs;
  for (const glob::Glob& glob : filter->globs) {
    if (!glob.negated()) globs.push_back(&glob);
  }
  return globs;
}

// Returns a sample name that passes a `branches-ignore` or `tags-ignore` filter.
std::optional<std::string> NotIgnored(const std::optional<workflow::GlobFilter>& filter) {
  if (!filter || !filter->ignores) return std::nullopt;
  for (const char* name : {"topic", "v1", "1", "topic/1"}) {
    if (filter->Admits(name)) return name;
  }
  return std::nullopt;
}

std::string NameSchedule(const Scenario& scenario) {
  const std::string timezone = scenario.timezone.value_or("");
  return absl::StrCat(scenario.event, " ", *scenario.cron, timezone.empty() ? "" : " ", timezone);
}

Scenario OnSchedule(const workflow::Schedule& schedule) {
  Scenario scenario{.event = std::string(plan::kSchedule),
                    .cron = schedule.cron.text(),
                    .timezone = schedule.timezone};
  scenario.name = NameSchedule(scenario);
  return scenario;
}

// Collects scenarios by event, the plain one first and the others by name.
class ScenarioSet {
 public:
  void Add(const Scenario& scenario, bool plain = false) {
    const auto position = plan::FindEvent(scenario.event) - plan::Events().data();
    const Key key(position, !plain, scenario.ref.value_or("").starts_with(plan::kTagPrefix),
                  scenario.name);
    sorted_.try_emplace(key, scenario);
  }

  std::vector<Scenario> List() && {
    std::vector<Scenario> scenarios;
    scenarios.reserve(sorted_.size());
    std::set<std::tuple<std::string, std::string, std::string>> samples;
    for (auto& [key, scenario] : sorted_) {
      // Two patterns can have the same sample.
      if ((scenario.ref || scenario.base) &&
          !samples
               .emplace(scenario.event, scenario.ref.value_or(""),
                        scenario.base.value_or("") + scenario.activity_type.value_or(""))
               .second)
        continue;
      scenarios.push_back(std::move(scenario));
    }
    return scenarios;
  }

 private:
  using Key = std::tuple<ptrdiff_t, bool, bool, std::string>;

  std::map<Key, Scenario> sorted_;
};

// Adds a scenario for each other branch of a push, or of the run that a workflow_run follows.
void AddOtherBranches(const workflow::Trigger& trigger, const std::string& main, ScenarioSet& set) {
  for (const glob::Glob* glob : PlainGlobs(trigger.branches)) {
    if (glob->Sample() == main || (trigger.name == plan::kWorkflowRun && glob->Fits(main)))
      continue;
    set.Add({.name = absl::StrCat(trigger.name, " ", glob->text()),
             .event = trigger.name,
             .ref = absl::StrCat(plan::kBranchPrefix, glob->Sample()),
             .ref_pattern = glob->text()});
  }
  if (const auto other = NotIgnored(trigger.branches); other && !trigger.TakesBranch(main))
    set.Add({.name = trigger.name + " another branch",
             .event = trigger.name,
             .ref = plan::FullRef(*other)});
}

void AddPushes(const workflow::Trigger& trigger, const Repository& repository, ScenarioSet& set) {
  const std::string& main = repository.default_branch;
  if (trigger.TakesBranch(main))
    set.Add({.name = "push " + main, .event = trigger.name, .ref = plan::FullRef(main)},
            /*plain=*/true);
  AddOtherBranches(trigger, main, set);
  if (const std::optional<std::string> other = NotIgnored(trigger.tags))
    set.Add({.name = "push another tag",
             .event = trigger.name,
             .ref = absl::StrCat(plan::kTagPrefix, *other)});
  for (const glob::Glob* glob : PlainGlobs(trigger.tags)) {
    set.Add({.name = "push tag " + glob->text(),
             .event = trigger.name,
             .ref = absl::StrCat(plan::kTagPrefix, glob->Sample()),
             .ref_pattern = glob->text()});
  }
}

void AddMerges(const workflow::Trigger& trigger, const Repository& repository, ScenarioSet& set) {
  std::vector<Scenario> kinds = {{.name = trigger.name, .event = trigger.name}};
  const std::vector<std::string> usual = workflow::ActivityTypes({.name = trigger.name});
  if (!usual.empty() &&
      std::ranges::find_first_of(usual, workflow::ActivityTypes(trigger)) == usual.end()) {
    kinds = Mapped(trigger.types, [&](const std::string& type) {
      return Scenario{.name = absl::StrCat(trigger.name, " ", type),
                      .event = trigger.name,
                      .activity_type = type};
    });
  }
  for (const Scenario& kind : kinds) {
    if (!trigger.branches || trigger.branches->Admits(repository.default_branch)) {
      set.Add(kind, /*plain=*/!kind.activity_type);
    } else if (const std::optional<std::string> other = NotIgnored(trigger.branches)) {
      Scenario into = kind;
      into.name += " into another branch";
      into.base = other;
      set.Add(into);
    }
    for (const glob::Glob* glob : PlainGlobs(trigger.branches)) {
      if (glob->Fits(repository.default_branch)) continue;
      Scenario into = kind;
      into.name += " into " + glob->text();
      into.base = glob->Sample();
      set.Add(into);
    }
  }
}

}  // namespace

std::vector<Scenario> ImpliedScenarios(std::span<const workflow::Workflow* const> workflows,
                                       const Repository& repository) {
  ScenarioSet set;
  for (const workflow::Workflow* workflow : workflows) {
    for (const workflow::Trigger& trigger : workflow->triggers) {
      if (trigger.name == plan::kPush) {
        AddPushes(trigger, repository, set);
      } else if (plan::IsPullRequest(trigger.name) || trigger.name == plan::kMergeGroup) {
        AddMerges(trigger, repository, set);
      } else if (trigger.name != plan::kSchedule && trigger.name != plan::kWorkflowCall) {
        set.Add({.name = trigger.name, .event = trigger.name});
        AddOtherBranches(trigger, repository.default_branch, set);
      }
      for (const workflow::Schedule& schedule : trigger.schedules) set.Add(OnSchedule(schedule));
    }
  }
  return std::move(set).List();
}

std::vector<Scenario> OpenScenarios(std::span<const workflow::Workflow* const> workflows) {
  ScenarioSet set;
  for (const workflow::Workflow* workflow : workflows) {
    for (const workflow::Trigger& trigger : workflow->triggers) {
      if (trigger.name == plan::kPush) {
        set.Add({.name = "any push to a branch",
                 .event = trigger.name,
                 .ref = std::string(plan::kBranchPrefix)});
        set.Add({.name = "any push of a tag",
                 .event = trigger.name,
                 .ref = std::string(plan::kTagPrefix)});
      } else if (trigger.name != plan::kSchedule) {
        set.Add({.name = "any " + trigger.name, .event = trigger.name});
      }
      for (const workflow::Schedule& schedule : trigger.schedules) {
        Scenario scenario = OnSchedule(schedule);
        scenario.name = "any " + scenario.name;
        set.Add(scenario);
      }
    }
  }
  std::vector<Scenario> scenarios = std::move(set).List();
  for (Scenario& scenario : scenarios) scenario.open = true;
  return scenarios;
}

std::string NameScenario(const Scenario& scenario, const Repository& repository) {
  if (scenario.cron) return NameSchedule(scenario);
  std::string name = scenario.event;
  if (scenario.activity_type) absl::StrAppend(&name, " ", *scenario.activity_type);
  if (scenario.ref || scenario.event == plan::kPush) {
    const std::string ref = scenario.ref.value_or(repository.default_branch);
    absl::StrAppend(
        &name, ref.starts_with(plan::kTagPrefix) ? " tag " : " ",
        absl::StripPrefix(absl::StripPrefix(ref, plan::kTagPrefix), plan::kBranchPrefix));
  }
  if (scenario.base) absl::StrAppend(&name, " into ", *scenario.base);
  return name;
}

}  // namespace muster::evaluate

#include "lib/actions/triggering.h"

#include <algorithm>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/strip.h"
#include "lib/actions/contexts.h"
#include "lib/actions/glob.h"
#include "lib/actions/workflow.h"
#include "lib/base/containers.h"
#include "lib/base/source.h"
#include "lib/base/wording.h"
#include "lib/expr/coerce.h"
#include "lib/expr/condition.h"
#include "lib/expr/describe.h"
#include "lib/expr/unknown.h"
#include "lib/expr/value.h"
#include "lib/plan/events.h"
#include "lib/plan/scenario.h"

namespace muster::actions {
namespace {

using expr::Condition;
using expr::Value;

std::string Written(const Glob& glob) { return expr::Describe(Value::String(glob.text())); }

Condition NamePasses(const GlobFilter& filter, const Value& name) {
  if (!name.is_unknown()) return Selects(filter.globs, expr::ToText(name)) != filter.ignores;
  Condition selected = false;
  for (const Glob& glob : filter.globs) {
    const Condition fits = glob.text() == "**"
                               ? true
                               : Condition::Term(absl::StrCat("matches(", expr::Describe(name),
                                                              ", ", Written(glob), ")"),
                                                 expr::SourcesOf(name));
    selected = glob.negated() ? selected & !fits : selected | fits;
  }
  return filter.ignores ? !selected : selected;
}

Condition FilesPass(const GlobFilter& filter, const plan::Scenario& scenario) {
  if (scenario.changed_files) {
    return std::ranges::any_of(*scenario.changed_files, [&](const std::string& file) {
      return Selects(filter.globs, file) != filter.ignores;
    });
  }
  // One term for each pattern, so that a diff can say which came and went.
  const expr::Sources sources = expr::SourcesOf(ChangedFiles(scenario));
  std::vector<Condition> alternatives = {filter.ignores};
  for (const Glob& glob : filter.globs) {
    const bool admits = glob.negated() == filter.ignores;
    const Condition term =
        glob.text() == "**" ? admits
                            : Condition::Term(absl::StrCat(admits ? "changes(" : "changes_outside(",
                                                           Written(glob), ")"),
                                              sources);
    if (admits) {
      alternatives.push_back(term);
    } else {
      alternatives = {Condition::Any(alternatives) & term};
    }
  }
  return Condition::Any(alternatives);
}

Condition IsAnyOf(const Value& value, const std::vector<std::string>& names) {
  return Condition::Any(Mapped(
      names, [&](const std::string& name) { return expr::Equals(value, Value::String(name)); }));
}

class Matcher {
 public:
  Matcher(const Trigger& trigger, const plan::Scenario& scenario, const Value& github)
      : trigger_(trigger),
        scenario_(scenario),
        github_(github),
        result_{true, {absl::StrCat("the workflow runs on ", trigger.name), trigger.location}} {}

  Triggering Match() && {
    if (trigger_.name == plan::kSchedule) MatchSchedule();
    MatchType();
    if (trigger_.name == plan::kPush) {
      MatchPush();
    } else if (trigger_.name == plan::kWorkflowRun) {
      MatchName(trigger_.branches, "branch",
                scenario_.open ? "event.workflow_run.head_branch" : "ref_name");
      if (scenario_.open)
        Require(IsAnyOf(ValueAt(github_, "event.workflow_run.name"), trigger_.workflows), "",
                trigger_.location);
    } else if (trigger_.branches) {
      const bool queued = trigger_.name == plan::kMergeGroup;
      Value base = ValueAt(github_, queued ? "event.merge_group.base_ref" : "base_ref");
      if (base.is_string())
        base = Value::String(absl::StripPrefix(base.string(), plan::kBranchPrefix));
      MatchValue(*trigger_.branches, "base branch", base);
    }
    if (trigger_.name != plan::kPush) MatchPaths();
    return std::move(result_);
  }

 private:
  void Require(const Condition& condition, std::string_view otherwise, const Location& at) {
    if (result_.condition.is_false() || condition.is_true()) return;
    result_.condition = result_.condition & condition;
    result_.reason = {condition.known()
                          ? absl::StrCat("the workflow does not start: ", otherwise)
                          : absl::StrCat("the workflow starts if ", result_.condition.ToString()),
                      at};
  }

  void MatchSchedule() {
    const auto found = std::ranges::find_if(
        trigger_.schedules, [&](const Schedule& it) { return IsOnSchedule(scenario_, it); });
    Require(found != trigger_.schedules.end(),
            absl::StrCat("it has no cron ", Quote(scenario_.cron.value_or(""))), trigger_.location);
    if (found != trigger_.schedules.end()) result_.reason.location = found->location;
  }

  void MatchType() {
    const std::vector<std::string> types = ActivityTypes(trigger_);
    const Value action = ValueAt(github_, "event.action");
    // With no type named, an ordinary scenario is about whichever the workflow listens to.
    if (types.empty() || action.is_null() || (action.is_unknown() && !scenario_.open)) return;
    Require(IsAnyOf(action, types), absl::StrCat("its activity types are ", Enumerate(types)),
            trigger_.location);
  }

  void MatchPush() {
    const bool tag = expr::Display(ValueAt(github_, "ref_type")) == "tag";
    const std::optional<GlobFilter>& own = tag ? trigger_.tags : trigger_.branches;
    const std::optional<GlobFilter>& other = tag ? trigger_.branches : trigger_.tags;
    if (other && !own)
      Require(false,
              absl::StrCat("with only `", other->key, "`, it ignores ", tag ? "tags" : "branches"),
              other->location);
    MatchName(own, tag ? "tag" : "branch", "ref_name");
    if (!tag) MatchPaths();
  }

  void MatchName(const std::optional<GlobFilter>& filter, std::string_view noun,
                 std::string_view path) {
    if (filter) MatchValue(*filter, noun, ValueAt(github_, path));
  }

  void MatchValue(const GlobFilter& filter, std::string_view noun, const Value& name) {
    Require(
        NamePasses(filter, name),
        absl::StrCat(noun, " ", Quote(expr::Display(name)), " does not pass `", filter.key, "`"),
        filter.location);
  }

  void MatchPaths() {
    if (!trigger_.paths || result_.condition.is_false()) return;
    Require(FilesPass(*trigger_.paths, scenario_),
            absl::StrCat("no changed file passes `", trigger_.paths->key, "`"),
            trigger_.paths->location);
  }

  const Trigger& trigger_;
  const plan::Scenario& scenario_;
  const Value& github_;
  Triggering result_;
};

}  // namespace

Triggering MatchTrigger(const Trigger& trigger, const plan::Scenario& scenario,
                        const Value& github) {
  return Matcher(trigger, scenario, github).Match();
}

bool PlainlyIgnores(const Trigger& trigger, const plan::Scenario& scenario) {
  if (trigger.name == plan::kSchedule)
    return std::ranges::none_of(trigger.schedules,
                                [&](const Schedule& it) { return IsOnSchedule(scenario, it); });
  if (trigger.name != plan::kPush || !scenario.ref || !scenario.context.empty()) return false;
  std::string_view name = *scenario.ref;
  const bool tag = absl::ConsumePrefix(&name, plan::kTagPrefix);
  if (!tag && !absl::ConsumePrefix(&name, plan::kBranchPrefix)) return false;
  const std::optional<GlobFilter>& own = tag ? trigger.tags : trigger.branches;
  if (!own) return trigger.tags || trigger.branches;
  return !scenario.open && Selects(own->globs, name) == own->ignores;
}

bool IsOnSchedule(const plan::Scenario& scenario, const Schedule& schedule) {
  return scenario.cron.value_or(schedule.cron.text()) == schedule.cron.text() &&
         scenario.timezone.value_or(schedule.timezone) == schedule.timezone;
}

}  // namespace muster::actions

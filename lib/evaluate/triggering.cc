#include "lib/evaluate/triggering.h"

#include <algorithm>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/functional/function_ref.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/strip.h"
#include "lib/base/containers.h"
#include "lib/base/source.h"
#include "lib/base/wording.h"
#include "lib/evaluate/contexts.h"
#include "lib/expr/coerce.h"
#include "lib/expr/condition.h"
#include "lib/expr/describe.h"
#include "lib/expr/source.h"
#include "lib/expr/unknown.h"
#include "lib/expr/value.h"
#include "lib/glob/glob.h"
#include "lib/plan/events.h"
#include "lib/plan/scenario.h"
#include "lib/workflow/workflow.h"

namespace muster::evaluate {
namespace {

using expr::Condition;
using expr::Value;

std::string Written(const glob::Glob& glob) { return expr::Describe(Value::String(glob.text())); }

Condition NamePasses(const workflow::GlobFilter& filter, const Value& name) {
  if (!name.is_unknown()) return glob::Selects(filter.globs, expr::ToText(name)) != filter.ignores;
  Condition selected = false;
  for (const glob::Glob& glob : filter.globs) {
    const Condition fits = glob.text() == "**"
                               ? true
                               : Condition::Term(absl::StrCat("matches(", expr::Describe(name),
                                                              ", ", Written(glob), ")"),
                                                 expr::SourcesOf(name));
    selected = glob.negated() ? selected & !fits : selected | fits;
  }
  return filter.ignores ? !selected : selected;
}

Condition FilesPass(const workflow::GlobFilter& filter, const plan::Scenario& scenario) {
  if (scenario.changed_files) {
    return std::ranges::any_of(*scenario.changed_files, [&](const std::string& file) {
      return glob::Selects(filter.globs, file) != filter.ignores;
    });
  }
  // One term for each pattern, so that a diff can say which came and went.
  const expr::Sources sources = expr::SourcesOf(ChangedFiles(scenario));
  std::vector<Condition> alternatives = {filter.ignores};
  for (const glob::Glob& glob : filter.globs) {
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
  Matcher(const workflow::Trigger& trigger, const ScenarioContexts& contexts, bool explain)
      : trigger_(trigger),
        contexts_(contexts),
        scenario_(contexts.scenario()),
        github_(contexts.github()),
        explain_(explain),
        result_{true, {explain ? "the workflow runs on " + trigger.name : "", trigger.location}} {}

  Triggering Match() && {
    if (trigger_.name == plan::kSchedule) MatchSchedule();
    MatchType();
    if (trigger_.name == plan::kPush) {
      MatchPush();
    } else if (trigger_.name == plan::kWorkflowRun) {
      MatchName(trigger_.branches, "branch",
                scenario_.open ? "event.workflow_run.head_branch" : "ref_name");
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
  void Require(const Condition& condition, absl::FunctionRef<std::string()> otherwise,
               const Location& at) {
    if (result_.condition.is_false() || condition.is_true()) return;
    result_.condition = result_.condition & condition;
    result_.reason.location = at;
    if (!explain_) return;
    result_.reason.text = condition.known()
                              ? "the workflow does not start: " + otherwise()
                              : "the workflow starts if " + result_.condition.ToString();
  }

  void MatchSchedule() {
    const auto found = std::ranges::find_if(trigger_.schedules, [&](const workflow::Schedule& it) {
      return IsOnSchedule(scenario_, it);
    });
    Require(
        found != trigger_.schedules.end(),
        [&] { return absl::StrCat("it has no cron ", Quote(scenario_.cron.value_or(""))); },
        trigger_.location);
    if (found != trigger_.schedules.end()) result_.reason.location = found->location;
  }

  void MatchType() {
    const std::vector<std::string> types = ActivityTypes(trigger_);
    if (types.empty()) return;
    const Value action = contexts_.ActionFor(trigger_);
    // With no type named, an ordinary scenario is about whichever the workflow listens to.
    if (action.is_null() || (action.is_unknown() && !scenario_.open)) return;
    Require(
        IsAnyOf(action, types),
        [&] { return absl::StrCat("its activity types are ", Enumerate(types)); },
        trigger_.location);
  }

  void MatchPush() {
    const bool tag = expr::Display(ValueAt(github_, "ref_type")) == "tag";
    const std::optional<workflow::GlobFilter>& own = tag ? trigger_.tags : trigger_.branches;
    const std::optional<workflow::GlobFilter>& other = tag ? trigger_.branches : trigger_.tags;
    if (other && !own)
      Require(
          false,
          [&] {
            return absl::StrCat("with only `", other->key, "`, it ignores ",
                                tag ? "tags" : "branches");
          },
          other->location);
    MatchName(own, tag ? "tag" : "branch", "ref_name");
    if (!tag) MatchPaths();
  }

  void MatchName(const std::optional<workflow::GlobFilter>& filter, std::string_view noun,
                 std::string_view path) {
    if (filter) MatchValue(*filter, noun, ValueAt(github_, path));
  }

  void MatchValue(const workflow::GlobFilter& filter, std::string_view noun, const Value& name) {
    Require(
        NamePasses(filter, name),
        [&] {
          return absl::StrCat(noun, " ", Quote(expr::Display(name)), " does not pass `", filter.key,
                              "`");
        },
        filter.location);
  }

  void MatchPaths() {
    if (!trigger_.paths || result_.condition.is_false()) return;
    Require(
        FilesPass(*trigger_.paths, scenario_),
        [&] { return absl::StrCat("no changed file passes `", trigger_.paths->key, "`"); },
        trigger_.paths->location);
  }

  const workflow::Trigger& trigger_;
  const ScenarioContexts& contexts_;
  const plan::Scenario& scenario_;
  const Value& github_;
  bool explain_;
  Triggering result_;
};

}  // namespace

Triggering MatchTrigger(const workflow::Trigger& trigger, const ScenarioContexts& contexts,
                        bool explain) {
  return Matcher(trigger, contexts, explain).Match();
}

bool IsOnSchedule(const plan::Scenario& scenario, const workflow::Schedule& schedule) {
  return (!scenario.cron || *scenario.cron == schedule.cron.text()) &&
         (!scenario.timezone || *scenario.timezone == schedule.timezone);
}

}  // namespace muster::evaluate

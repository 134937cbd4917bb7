#include "lib/evaluate/contexts.h"

#include <algorithm>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "absl/strings/strip.h"
#include "lib/base/containers.h"
#include "lib/base/unicode.h"
#include "lib/evaluate/github_context.h"
#include "lib/expr/functions.h"
#include "lib/expr/json.h"
#include "lib/expr/source.h"
#include "lib/expr/unknown.h"
#include "lib/expr/value.h"
#include "lib/plan/scenario.h"
#include "lib/workflow/inputs.h"
#include "lib/workflow/read_triggers.h"
#include "lib/workflow/workflow.h"

namespace muster::evaluate {
namespace {

using expr::Value;

// Returns `root`, whose own path is `name`, with `value` set at a dotted path below it.
Value With(const Value& root, const std::string& name, std::string_view path, const Value& value) {
  if (path.empty()) return value;
  const std::pair<std::string_view, std::string_view> split =
      absl::StrSplit(path, absl::MaxSplits('.', 1));
  const auto [key, rest] = split;
  expr::Object object = root.is_object() ? root.object() : OpenObject(name);
  if (object.Find(key) == nullptr) object.Set(key, Value());
  expr::Object::Member& member = *FindFolded(object.members, key);
  member.value = With(member.value, absl::StrCat(name, ".", member.name), rest, value);
  return Value::Of(std::move(object));
}

Value ActionOf(const workflow::Trigger& trigger, const plan::Scenario& scenario) {
  if (scenario.activity_type) return Value::String(*scenario.activity_type);
  const std::vector<std::string>& possible = plan::FindEvent(scenario.event)->activity_types;
  if (scenario.event.starts_with("deployment")) return Value::String("created");
  if (possible.empty() && scenario.event != "repository_dispatch") return {};
  if (possible.size() == 1) return Value::String(possible[0]);
  const std::vector<std::string> types = workflow::ActivityTypes(trigger);
  if (!scenario.open && plan::IsPullRequest(scenario.event)) {
    // Assume an ordinary update of the pull request, of a type that this workflow listens to.
    const std::vector<std::string> usual = workflow::ActivityTypes({.name = scenario.event});
    const auto heard = std::ranges::find_first_of(usual, types);
    return Value::String(heard == usual.end() ? usual.front() : *heard);
  }
  if (!scenario.open && types.size() == 1) return Value::String(types[0]);
  if (!scenario.open && !types.empty()) return UnknownAction(types);
  // GitHub adds types, so one that is new to Muster may well be right.
  const bool all_known =
      std::ranges::all_of(types, [&](const std::string& it) { return Contains(possible, it); });
  return UnknownAction(all_known ? possible : std::span<const std::string>());
}

Value ScheduleOf(const workflow::Trigger& trigger, const plan::Scenario& scenario) {
  if (scenario.cron) return Value::String(*scenario.cron);
  return trigger.schedules.size() == 1 ? Value::String(trigger.schedules[0].cron.text())
                                       : UnknownText("event.schedule", "--cron CRON");
}

// A payload holds inputs as text, and null if there are none.
Value PayloadInputs(expr::Object inputs) {
  for (expr::Object::Member& input : inputs.members) input.value = expr::Stringify(input.value);
  return inputs.members.empty() ? Value() : Value::Of(std::move(inputs));
}

// Returns a copy with room for a few more members.
expr::Object Extensible(const expr::Object& object) {
  expr::Object copy{.rest = object.rest};
  copy.members.reserve(object.members.size() + 2);
  Append(copy.members, object.members);
  return copy;
}

// Reads the text as JSON if it is valid, and else as a string. A commit id can look like a number.
Value FromFlag(const std::string& text) {
  const absl::StatusOr<Value> json = expr::ParseJson(text);
  const bool plain = json.ok() && (!json->is_number() || expr::ToText(*json) == text);
  return plain ? *json : Value::String(text);
}

}  // namespace

ScenarioContexts::ScenarioContexts(const plan::Scenario& scenario, const Repository& repository)
    : scenario_(scenario),
      github_(WithGivenValues(SharedGithubContext(scenario, repository))),
      vars_(Value::Of(
          expr::Object{.rest = expr::NewUnknownContext({.name = "vars",
                                                        .hint = std::string(kContextHint),
                                                        .kind = expr::Source::Kind::kVariable},
                                                       expr::Unknown::Type::kText)})) {
  if (scenario.event != plan::kWorkflowCall)
    usual_payload_ = PayloadOf({.name = scenario.event}, Value::Of(expr::Object()));
  expr::Object results;
  for (const auto& [path, text] : scenario.context) {
    if (std::string_view rest = path; absl::ConsumePrefix(&rest, "vars."))
      vars_ = With(vars_, "vars", rest, Value::String(text));
    if (path.ends_with("()")) results.Set(absl::StripSuffix(path, "()"), FromFlag(text));
  }
  if (!results.members.empty()) results_ = Value::Of(std::move(results));
}

Value ScenarioContexts::WithGivenValues(Value github) const {
  for (const auto& [path, text] : scenario_.context) {
    std::string_view rest = path;
    if (!absl::ConsumePrefix(&rest, "github.")) continue;
    const Value value = rest.starts_with("event") ? FromFlag(text) : Value::String(text);
    github = With(github, "github", rest, value);
  }
  return github;
}

Value ScenarioContexts::ActionFor(const workflow::Trigger& trigger) const {
  return ActionOf(trigger, scenario_);
}

Value ScenarioContexts::PayloadOf(const workflow::Trigger& trigger, const Value& inputs) const {
  expr::Object payload = Extensible(github_.Find("event")->object());
  payload.Set("action", ActionOf(trigger, scenario_));
  if (scenario_.event == plan::kSchedule) payload.Set("schedule", ScheduleOf(trigger, scenario_));
  if (scenario_.event == plan::kWorkflowDispatch)
    payload.Set("inputs", PayloadInputs(inputs.object()));
  return Value::Of(std::move(payload));
}

Contexts ScenarioContexts::For(const workflow::Workflow& workflow,
                               const workflow::Trigger& trigger) const {
  Contexts contexts{github_, vars_, Value::Of(workflow::ScenarioInputs(trigger, scenario_)),
                    results_};
  if (scenario_.event != plan::kWorkflowCall) {
    const bool usual = trigger.types.empty() && trigger.inputs.empty() &&
                       (scenario_.cron || trigger.schedules.empty());
    expr::Object github = Extensible(github_.object());
    github.Set("workflow", Value::String(workflow.title()));
    github.Set("event", usual ? usual_payload_ : PayloadOf(trigger, contexts.inputs));
    contexts.github = WithGivenValues(Value::Of(std::move(github)));
  }
  return contexts;
}

Value ValueAt(Value root, std::string_view path) {
  for (const std::string_view key : absl::StrSplit(path, '.')) {
    const Value* member = root.Find(key);
    root = member != nullptr ? Value(*member) : expr::Index(root, Value::String(key));
  }
  return root;
}

}  // namespace muster::evaluate

#include "lib/checks/step_finder.h"

#include <array>
#include <cstddef>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/functional/function_ref.h"
#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "lib/base/containers.h"
#include "lib/base/source.h"
#include "lib/base/unicode.h"
#include "lib/checks/check_context.h"
#include "lib/evaluate/job_scope.h"
#include "lib/expr/evaluate.h"
#include "lib/expr/syntax.h"
#include "lib/expr/unknown.h"
#include "lib/expr/value.h"
#include "lib/plan/job.h"
#include "lib/plan/plan.h"
#include "lib/steps/workspace.h"
#include "lib/workflow/read_steps.h"
#include "lib/workflow/template.h"
#include "lib/workflow/workflow.h"

namespace muster::checks {
namespace {

using expr::Node;
using expr::Value;

constexpr std::array<std::string_view, 3> kStatuses = {"success", "failure", "cancelled"};

void TurnStatusesIntoContexts(Node& node) {
  if (node.kind == Node::Kind::kCall && Contains(kStatuses, node.name))
    node = {.kind = Node::Kind::kContext, .name = node.name};
  for (Node& operand : node.operands) TurnStatusesIntoContexts(operand);
}

// It takes long to find out which variables the earlier steps may have changed.
bool NeedsEnv(const JobStep& it) {
  bool reads = !it.within.empty() || !it.facts->requests.empty();
  const auto look = [&](const Node& root) {
    root.Walk([&](const Node& node) { reads |= node.IsPath("env"); });
  };
  if (it.step->condition) it.step->condition->ForEachExpression(look);
  for (const workflow::Binding& input : it.step->with) input.value.ForEachExpression(look);
  return reads;
}

// Sets each binding in the object that is the context `name`, evaluated in `scope`.
void SetContext(std::string_view name, expr::Object object,
                std::span<const workflow::Binding> bindings, expr::Scope& scope) {
  for (const workflow::Binding& it : bindings)
    object.Set(it.name, expr::Stringify(evaluate::ValueIn(scope, it.value)));
  scope.contexts.Set(name, Value::Of(std::move(object)));
}

}  // namespace

expr::Condition HoldsWithAnyStatus(const std::optional<workflow::Template>& condition,
                                   expr::Scope scope) {
  if (!condition) return true;
  if (!workflow::ChecksStatus(condition)) return expr::Truth(evaluate::ValueIn(scope, *condition));
  Node root = *condition->expression;
  TurnStatusesIntoContexts(root);
  // The position keeps the statuses of a job apart from those of its steps.
  for (const std::string_view name : kStatuses)
    scope.contexts.Set(name, expr::NewUnknown({.name = absl::StrCat(name, "()"),
                                               .reader = absl::StrCat(condition->location.begin)},
                                              expr::Unknown::Type::kBoolean));
  return expr::Truth(expr::Evaluate(root, scope).value_or(Value::Boolean(true)));
}

bool AsksForCancelledRun(const std::optional<workflow::Template>& condition) {
  if (!condition || condition->expression == nullptr) return false;
  int asks = 0;
  condition->expression->Walk([&](const Node& node) {
    if (node.IsCallOf("cancelled")) ++asks;
    if (node.kind == Node::Kind::kNot && node.operands[0].IsCallOf("cancelled")) --asks;
  });
  return asks > 0;
}

std::string_view SystemOf(const plan::Job& job) {
  const std::string labels = job.runner ? absl::AsciiStrToLower(job.RunnerText()) : "";
  const auto has = [&](std::string_view word) { return absl::StrContains(labels, word); };
  if (has("ubuntu") || has("linux")) return has("windows") || has("macos") ? "" : "Linux";
  if (has("windows")) return "Windows";
  return has("macos") ? "macOS" : "";
}

const workflow::Template* ShellOf(const WrittenJob& written, const workflow::Step& step) {
  for (const auto* it : {&step.options, &written.job->defaults, &written.workflow->defaults}) {
    if (it->shell) return &*it->shell;
  }
  return nullptr;
}

Location PlaceInScript(std::string_view part, const workflow::Step& step) {
  const Location& script = step.run->location;
  const size_t at = script.text().find(part);
  return at == std::string_view::npos
             ? script
             : Location::Of(*script.file, script.text().substr(at, part.size()));
}

ScopedStep::ScopedStep(const JobStep& step, const evaluate::JobScope& job_scope,
                       steps::Workspace& workspace)
    : at(&step),
      scope(NeedsEnv(step) ? job_scope.AtStep(step.position, workspace) : job_scope.scope()) {
  const auto enter = [&](const workflow::Step& it) {
    if (it.in_action) SetContext("env", scope.contexts.Find("env")->object(), it.env, scope);
    const expr::Condition holds = evaluate::StepRuns(it, scope);
    runs = runs & holds;
    may_run &= !holds.is_false() || !HoldsWithAnyStatus(it.condition, scope).is_false();
  };
  for (const auto& [use, action] : step.within) {
    enter(*use);
    std::vector<workflow::Binding> inputs = action->defaults;
    Append(inputs, use->with);
    SetContext("inputs", {}, inputs, scope);
  }
  enter(*step.step);
}

Value ScopedStep::Input(std::string_view name) const {
  const workflow::Binding* given = FindFolded(at->step->with, name);
  return given == nullptr ? Value() : evaluate::ValueIn(scope, given->value);
}

std::optional<evaluate::JobScope> StepFinder::ScopeOf(const plan::Plan& plan,
                                                      const plan::Job& job) {
  const WrittenJob* outermost = context_.JobOf(job.levels.front());
  if (outermost == nullptr) return std::nullopt;
  if (!contexts_ || &contexts_->scenario() != &plan.scenario)
    contexts_.emplace(plan.scenario, context_.project.repository);
  return evaluate::JobScope::Of(job, *outermost->workflow, *contexts_);
}

std::vector<ScopedStep> StepFinder::In(const plan::Plan& plan, const plan::Job& job) {
  if (job.status == plan::Status::kSkipped) return {};
  const auto [entry, is_new] = wanted_steps_.try_emplace(job.levels.back().visit.get());
  if (const WrittenJob* written = is_new ? context_.JobOf(job.levels.back()) : nullptr) {
    for (const JobStep& step : written->steps) {
      if (wanted_(step)) entry->second.push_back(&step);
    }
  }
  std::optional<evaluate::JobScope> scope =
      entry->second.empty() ? std::nullopt : ScopeOf(plan, job);
  if (!scope) return {};
  if (const std::string_view system = SystemOf(job); !system.empty())
    scope->Assume("runner.os", Value::String(system));
  std::vector<ScopedStep> found;
  for (const JobStep* step : entry->second) {
    if (!found.emplace_back(*step, *scope, workspace_).may_run) found.pop_back();
  }
  return found;
}

void StepFinder::ForEach(
    absl::FunctionRef<void(const plan::Plan&, const plan::Job&, const ScopedStep&)> visit) {
  for (const plan::Plan& plan : context_.plans) {
    for (const plan::Job& job : plan.jobs) {
      for (const ScopedStep& step : In(plan, job)) visit(plan, job, step);
    }
  }
}

}  // namespace muster::checks

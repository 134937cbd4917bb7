#include "lib/evaluate/job_scope.h"

#include <algorithm>
#include <cstddef>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/strings/match.h"
#include "absl/strings/str_split.h"
#include "lib/base/containers.h"
#include "lib/base/source.h"
#include "lib/base/unicode.h"
#include "lib/evaluate/contexts.h"
#include "lib/expr/evaluate.h"
#include "lib/expr/syntax.h"
#include "lib/expr/unknown.h"
#include "lib/expr/value.h"
#include "lib/plan/definition.h"
#include "lib/plan/job.h"
#include "lib/steps/facts.h"
#include "lib/steps/workspace.h"
#include "lib/workflow/inputs.h"
#include "lib/workflow/template.h"
#include "lib/workflow/workflow.h"

namespace muster::evaluate {
namespace {

using expr::Value;
using workflow::JobSpec;
using workflow::Step;

const expr::Scope& AllUnknown() {
  thread_local const expr::Scope scope = [] {
    expr::Scope unknown;
    for (const char* name : {"github", "inputs", "vars", "needs", "matrix", "strategy", "env",
                             "steps", "runner", "job", "secrets"})
      unknown.contexts.Set(name, expr::NewUnknownContext({name}, expr::Unknown::Type::kAny));
    return unknown;
  }();
  return scope;
}

expr::Object With(expr::Object object, std::string_view path, const Value& value) {
  const std::pair<std::string_view, std::string_view> split =
      absl::StrSplit(path, absl::MaxSplits('.', 1));
  const auto [key, rest] = split;
  if (rest.empty()) {
    object.Set(key, value);
  } else {
    const Value* member = object.Find(key);
    const Value inner = member != nullptr ? *member : ValueAt(Value::Of(object), key);
    expr::Object members = inner.is_object() ? inner.object() : expr::Object();
    if (inner.is_unknown()) members.rest = inner;
    object.Set(key, Value::Of(With(std::move(members), rest, value)));
  }
  return object;
}

// The `inputs` of the workflow that a job calls.
Value InputsOf(const workflow::Call& call, const expr::Scope& scope) {
  expr::Object inputs;
  for (const auto& [input, passed, constant] : call.arguments) {
    Location ignored;
    Value value = constant.value_or(Value());
    if (!constant && passed != nullptr) {
      value = workflow::ConvertPassed(*input, ValueIn(scope, passed->value), ignored)
                  .value_or(expr::NewUnknown({"a failure"}));
    } else if (!constant) {
      expr::Scope own = scope;
      own.contexts.Set("inputs", Value::Of(inputs));
      value = workflow::ConvertLeniently(*input, ValueIn(own, *input->fallback));
    }
    inputs.members.push_back({input->name, value});
  }
  return Value::Of(std::move(inputs));
}

bool ReadsEnv(const JobSpec& job, size_t step) {
  bool reads = false;
  for (const workflow::Expression& it : job.expressions) {
    if (it.step == step)
      it.root->Walk([&](const expr::Node& node) { reads |= node.IsPath("env"); });
  }
  return reads;
}

// With `traces`, the repository's scripts and actions that the step names are searched too.
bool MaySet(const Step& step, const std::string& variable, bool traces,
            const workflow::Workflow& workflow, steps::Workspace& workspace) {
  const steps::StepFacts& facts = workspace.FactsOf(step);
  if (std::ranges::any_of(facts.exports, [&](const steps::Assignment& it) {
        return it.name.empty() || EqualsFolded(it.name, variable);
      }))
    return true;
  if (facts.is_understood && !(traces && facts.runs_programs)) return false;
  const std::string& text =
      workspace
          .FilesReferencedBy(
              step, step.options.working_directory ? step.options.working_directory->Raw() : "",
              workflow)
          .text;
  return absl::StrContains(text, variable) &&
         (absl::StrContains(text, "GITHUB_ENV") || absl::StrContains(text, "exportVariable"));
}

}  // namespace

JobScope::JobScope(const workflow::Workflow& workflow, const JobSpec& job)
    : workflow_(&workflow), job_(&job), scope_(AllUnknown()) {}

std::optional<JobScope> JobScope::Of(const plan::Job& job, const workflow::Workflow& root,
                                     const ScenarioContexts& contexts) {
  const workflow::Trigger* trigger = root.On(contexts.scenario().event);
  if (trigger == nullptr) return std::nullopt;
  Contexts given = contexts.For(root, *trigger);
  const workflow::Workflow* workflow = &root;
  for (const plan::Level& level : job.levels) {
    const JobSpec* written =
        workflow == nullptr ? nullptr : FindByName(workflow->jobs, level.job_id);
    if (written == nullptr || level.visit == nullptr) break;
    JobScope own(*workflow, *written);
    own.Assume("github", given.github);
    own.Assume("github.job", Value::String(level.job_id));
    own.Assume("vars", given.vars);
    own.Assume("inputs", given.inputs);
    if (const auto& matrix = level.visit->matrix; matrix != nullptr && level.row.is_object()) {
      const auto row = std::ranges::find_if(matrix->rows, [&](const plan::MatrixRow& it) {
        return it.values.is_object() && &it.values.object() == &level.row.object();
      });
      if (row != matrix->rows.end()) own.AssumeRow(*level.visit, row - matrix->rows.begin());
    }
    if (!level.visit->matrix_is_unknown) own.Assume("matrix", level.row);
    if (!written->call) return own;
    given.inputs = InputsOf(*written->call, own.scope_);
    workflow = written->call->callee;
  }
  return std::nullopt;
}

void JobScope::Assume(std::string_view path, const Value& value) {
  scope_.contexts = With(std::move(scope_.contexts), path, value);
}

void JobScope::AssumeRow(const plan::Visit& visit, size_t row) {
  const std::vector<plan::MatrixRow>& rows = visit.matrix->rows;
  Assume("matrix", rows[row].values);
  if (std::ranges::all_of(rows, &expr::Condition::known, &plan::MatrixRow::exists))
    Assume("strategy", StrategyOf(visit, Value::Number(static_cast<double>(row)),
                                  Value::Number(static_cast<double>(rows.size()))));
}

void JobScope::AssumeResult(size_t ended, std::string_view result) {
  const std::vector<JobSpec>& jobs = workflow_->jobs;
  std::vector<bool> follows(jobs.size());
  for (const size_t index : workflow_->order)
    follows[index] =
        index == ended ||
        std::ranges::any_of(jobs[index].needs, [&](size_t it) -> bool { return follows[it]; });
  expr::Object needs;
  for (const auto* list : {&job_->needs, &job_->indirect_needs}) {
    for (const size_t need : *list) {
      Value own = Value::String(follows[need] ? "skipped" : "success");
      if (follows[need] && jobs[need].checks_status) own = expr::NewUnknownText({jobs[need].name});
      if (need == ended) own = Value::String(result);
      needs.members.push_back(
          {jobs[need].name, Value::Of(expr::Object{
                                {{"result", own}},
                                ValueAt(*AllUnknown().contexts.Find("needs"), jobs[need].name)})});
    }
  }
  Assume("needs", Value::Of(std::move(needs)));
  const bool is_affected = follows[job_ - jobs.data()];
  needs_succeeded_ = !is_affected;
  need_failed_ = is_affected && result == "failure";
}

expr::Condition JobScope::Runs() const {
  expr::Scope scope = scope_;
  scope.success = needs_succeeded_;
  scope.failure = need_failed_;
  return (job_->checks_status ? true : needs_succeeded_) &
         (job_->condition ? expr::Truth(ValueIn(scope, *job_->condition)) : true);
}

expr::Scope JobScope::AtStep(size_t position, steps::Workspace& workspace) const {
  expr::Scope scope = scope_;
  const Value others = *scope.contexts.Find("env");
  // A name in another case is the same variable only on Windows.
  expr::Object env{.rest = others, .in_other_case = std::make_shared<Value>(others)};
  const auto add = [&](std::span<const workflow::Binding> bindings) {
    for (const workflow::Binding& it : bindings) {
      if (it.name.empty()) env.members.clear();  // An expression gives all of them.
      if (!it.name.empty()) env.Set(it.name, expr::Stringify(ValueIn(scope, it.value)));
    }
  };
  add(workflow_->env);
  add(job_->env);
  const bool traces = !env.members.empty() && ReadsEnv(*job_, position);
  std::erase_if(env.members, [&](const expr::Object::Member& it) {
    return std::ranges::any_of(std::span(job_->steps).first(position), [&](const Step& step) {
      return MaySet(step, it.name, traces, *workflow_, workspace);
    });
  });
  scope.contexts.Set("env", Value::Of(env));
  add(job_->steps[position].env);
  scope.contexts.Set("env", Value::Of(std::move(env)));
  return scope;
}

Value ValueIn(const expr::Scope& scope, const workflow::Template& part) {
  Location ignored;
  absl::StatusOr<Value> value = workflow::Evaluate(part, scope, ignored);
  return value.ok() ? *std::move(value) : expr::NewUnknown({"a failure"});
}

expr::Condition StepRuns(const Step& step, const expr::Scope& scope) {
  return step.condition ? expr::Truth(ValueIn(scope, *step.condition)) : true;
}

Value StrategyOf(const plan::Visit& visit, const Value& index, const Value& total) {
  return Value::Of(expr::Object{
      {{"fail-fast", visit.fail_fast.is_null() ? Value::Boolean(true) : visit.fail_fast},
       {"job-index", index},
       {"job-total", total},
       {"max-parallel", visit.max_parallel.is_null() ? total : visit.max_parallel}}});
}

}  // namespace muster::evaluate

#include "lib/actions/evaluate_row.h"

#include <algorithm>
#include <memory>
#include <span>
#include <string>
#include <utility>

#include "absl/functional/function_ref.h"
#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "absl/strings/str_cat.h"
#include "lib/actions/evaluate_jobs.h"
#include "lib/actions/inputs.h"
#include "lib/actions/job_fields.h"
#include "lib/actions/matrix.h"
#include "lib/actions/needs.h"
#include "lib/actions/run_state.h"
#include "lib/actions/template.h"
#include "lib/actions/workflow.h"
#include "lib/base/path.h"
#include "lib/base/source.h"
#include "lib/base/status_macros.h"
#include "lib/base/unicode.h"
#include "lib/expr/condition.h"
#include "lib/expr/describe.h"
#include "lib/expr/evaluate.h"
#include "lib/expr/syntax.h"
#include "lib/expr/unknown.h"
#include "lib/expr/value.h"
#include "lib/plan/events.h"
#include "lib/plan/job.h"

namespace muster::actions {
namespace {

using expr::Value;

bool ReadsMatrix(const expr::Node& expression) {
  bool found = false;
  expression.Walk([&](const expr::Node& node) {
    found |= node.kind == expr::Node::Kind::kContext && EqualsFolded(node.name, "matrix");
  });
  return found;
}

class RowEvaluator {
 public:
  RowEvaluator(const Workflow& workflow, const Job& job, plan::Job instance,
               const expr::Scope& scope, RunState& state)
      : workflow_(workflow),
        job_(job),
        instance_(std::move(instance)),
        job_ids_(instance_.JobIds()),
        reached_(instance_.condition),
        scope_(scope),
        state_(state) {}

  Ending Evaluate(const MatrixRow& row, plan::SharedJobs& jobs) {
    AppendName(job_, row, scope_, state_, instance_);
    state_.EnterLock(job_.concurrency, scope_, reached_, job_ids_);
    Ending ending;
    if (!job_.call) {
      ending = RunSteps(jobs);
    } else {
      ending = job_.call->callee != nullptr ? RunCallee(*job_.call, jobs)
                                            : StandInForCallee(*job_.call, jobs);
    }
    Check([&](Location& blame) -> absl::Status {
      ASSIGN_OR_RETURN(const expr::Object assumed,
                       state_.setting().knowledge.AssumedOutputs(workflow_, job_, scope_,
                                                                 callee_inputs_, blame));
      state_.used_knowledge |= !assumed.members.empty();
      for (const auto& [name, value] : assumed.members) ending.outputs.Set(name, value);
      return absl::OkStatus();
    });
    return ending;
  }

 private:
  OutputSite site() const { return {workflow_, job_, job_ids_}; }
  Value ValueOf(const Template& part) { return state_.Evaluate(part, scope_, reached_); }

  void Check(absl::FunctionRef<absl::Status(Location&)> step) {
    Location blame = job_.location;
    if (const absl::Status status = step(blame); !status.ok())
      state_.Report(status, blame, reached_);
  }

  Ending RunSteps(plan::SharedJobs& jobs) {
    Check([&](Location& blame) { return SetRunner(ValueOf(*job_.runs_on), instance_, blame); });
    if (!job_.timeout) instance_.timeout_minutes = kDefaultTimeoutMinutes;
    if (job_.timeout)
      Check([&](Location& blame) { return SetTimeout(ValueOf(*job_.timeout), instance_, blame); });
    Conclude(instance_);
    jobs.emplace_back(std::move(instance_));

    Ending ending{.ran = true};
    if (job_.outputs.empty()) return ending;
    expr::Scope running = scope_;
    AddRunTimeContexts(running);

    for (const Binding& output : job_.outputs) {
      ending.outputs.Set(
          output.name,
          SealOutput(site(), output, state_.Evaluate(output.value, running, reached_), scope_));
    }
    return ending;
  }

  Value InputFor(const Input& input, const Binding* passed, const expr::Object& earlier) {
    if (passed == nullptr && !input.fallback)
      return ConvertLeniently(input, Value().At(input.location));
    if (passed == nullptr) {
      return ConvertLeniently(
          input,
          input.fallback->is_constant()
              ? input.fallback->constant
              : state_.Evaluate(*input.fallback, state_.NewScope(Value::Of(earlier)), reached_));
    }
    Location blame;
    absl::StatusOr<Value> value = ConvertPassed(input, ValueOf(passed->value), blame);
    if (value.ok()) return *std::move(value);
    state_.Report(value.status(), passed->value.location, reached_);
    return FailedValue(value.status(), passed->value.location);
  }

  Ending RunCallee(const Call& call, plan::SharedJobs& jobs) {
    const Trigger& declared = *call.callee->On(plan::kWorkflowCall);
    expr::Object inputs;
    inputs.members.reserve(call.with.size());
    const bool all_matter = state_.setting().knowledge.ComputesOutputs();
    for (const auto& [input, passed, matters] : call.arguments) {
      if (all_matter || matters)
        inputs.members.push_back({input->name, InputFor(*input, passed, inputs)});
    }
    callee_inputs_ = Value::Of(std::move(inputs));
    instance_.name += " / ";
    if (!instance_.other_name.empty()) instance_.other_name += " / ";
    if (!call.read_at_its_ref)
      instance_
          .unevaluated[absl::StrCat("version of ", call.repository, "/", BaseName(call.path))] =
          call.ref;

    const WorkflowEnding inner =
        EvaluateJobs(*call.callee, instance_, callee_inputs_, state_, jobs);
    Ending ending{.ran = inner.any_ran, .failed = inner.any_failed};
    if (declared.outputs.empty()) return ending;
    expr::Scope finished = state_.NewScope(callee_inputs_);
    finished.contexts.Set("jobs", inner.jobs);
    for (const Binding& output : declared.outputs) {
      ending.outputs.Set(
          output.name,
          SealOutput(site(), output, state_.Evaluate(output.value, finished, reached_), finished));
    }
    return ending;
  }

  Ending StandInForCallee(const Call& call, plan::SharedJobs& jobs) {
    expr::Object inputs{.rest = expr::NewUnknownContext({"inputs"}, expr::Unknown::Type::kScalar)};
    for (const Binding& passed : call.with) {
      inputs.members.push_back({passed.name, ValueOf(passed.value)});
      instance_.unevaluated["input " + passed.name] = expr::Display(inputs.members.back().value);
    }
    callee_inputs_ = Value::Of(std::move(inputs));
    instance_.unevaluated["called workflow"] = call.target;
    instance_.unresolved = true;
    instance_.name_is_known = false;
    instance_.depends_on = {std::make_shared<const expr::Source>(expr::Source{
        call.target, absl::StrCat("--remote ", call.repository, "=DIR or --fetch-remotes"),
        call.location})};
    if (state_.setting().explain)
      instance_.reasons.push_back(
          {absl::StrCat("it calls ", call.target, ", which is not at hand"), call.location});
    Conclude(instance_);
    jobs.emplace_back(std::move(instance_));
    return {.ran = true, .outputs = UnknownOutputs(site())};
  }

  const Workflow& workflow_;
  const Job& job_;
  plan::Job instance_;
  std::string job_ids_;
  expr::Condition reached_;
  const expr::Scope& scope_;
  RunState& state_;
  Value callee_inputs_;
};

}  // namespace

Ending EvaluateRow(const Workflow& workflow, const Job& job, const MatrixRow& row,
                   plan::Job instance, const expr::Scope& scope, RunState& state,
                   plan::SharedJobs& jobs) {
  return RowEvaluator(workflow, job, std::move(instance), scope, state).Evaluate(row, jobs);
}

void AppendName(const Job& job, const MatrixRow& row, const expr::Scope& scope, RunState& state,
                plan::Job& instance) {
  const Value given =
      job.display_name
          ? expr::Stringify(state.Evaluate(*job.display_name, scope, instance.condition))
          : Value();
  const std::string base = expr::Display(given);
  const bool takes_values = base.empty() || job.display_name->is_constant();
  const std::span<const Value> shown =
      takes_values ? std::span(row.shown) : std::span<const Value>();
  const std::string part =
      given.is_unknown() ? base : CheckName(base.empty() ? job.name : base, shown);
  const bool in_doubt =
      !takes_values && !row.shown.empty() && !ReadsMatrix(*job.display_name->expression);
  if (in_doubt && instance.other_name.empty()) instance.other_name = instance.name;
  if (in_doubt || !instance.other_name.empty())
    instance.other_name += in_doubt ? CheckName(base, row.shown) : part;
  instance.name += part;
  instance.name_is_known &= !given.is_unknown() && std::ranges::all_of(shown, &Value::IsFullyKnown);
  expr::MergeSources(instance.unknowns, expr::SourcesOf(given));
  expr::MergeSources(instance.unknowns, expr::SourcesOf(row.values));
}

void Conclude(plan::Job& job) {
  expr::Sources sources = job.condition.sources();
  expr::MergeSources(sources, job.depends_on);
  job.depends_on = std::move(sources);
  expr::MergeSources(job.unknowns, job.depends_on);
  job.status = job.condition.known() && !job.unexpanded && !job.unresolved ? plan::Status::kRuns
                                                                           : plan::Status::kDepends;
}

}  // namespace muster::actions

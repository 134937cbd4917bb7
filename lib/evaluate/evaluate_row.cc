#include "lib/evaluate/evaluate_row.h"

#include <algorithm>
#include <cstddef>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/functional/function_ref.h"
#include "absl/hash/hash.h"
#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "lib/base/containers.h"
#include "lib/base/path.h"
#include "lib/base/source.h"
#include "lib/base/status_macros.h"
#include "lib/base/wording.h"
#include "lib/evaluate/evaluate_rows.h"
#include "lib/evaluate/knowledge.h"
#include "lib/evaluate/outcome.h"
#include "lib/evaluate/run_state.h"
#include "lib/expr/describe.h"
#include "lib/expr/evaluate.h"
#include "lib/expr/functions.h"
#include "lib/expr/source.h"
#include "lib/expr/unknown.h"
#include "lib/expr/value.h"
#include "lib/plan/definition.h"
#include "lib/plan/job.h"
#include "lib/plan/limits.h"
#include "lib/plan/scenario.h"
#include "lib/steps/machine.h"
#include "lib/steps/masks.h"
#include "lib/steps/runner.h"
#include "lib/steps/sandbox_run.h"
#include "lib/steps/step_digests.h"
#include "lib/steps/workspace.h"
#include "lib/workflow/inputs.h"
#include "lib/workflow/job_fields.h"
#include "lib/workflow/template.h"
#include "lib/workflow/workflow.h"
#include "re2/re2.h"

namespace muster::evaluate {
namespace {

using expr::Value;
using workflow::Binding;

// Evaluates a job's outputs, which are strings. An output that depends on what steps do becomes an
// unknown of its own.
class OutputEvaluator {
 public:
  OutputEvaluator(OutputSite site, const expr::Condition& reached, RunState& state,
                  JobResult& job_result)
      : site_(site), reached_(reached), state_(state), job_result_(job_result) {}

  // Evaluates the outputs of a job with steps. `row` says where it runs.
  void FromSteps(const plan::Job& row, const expr::Scope& scope);

  // Evaluates the outputs of a job that calls a workflow. The scope has the `jobs` context.
  void FromCallee(std::span<const workflow::Binding> declared, const steps::Reasons& reasons,
                  const expr::Scope& scope);

 private:
  void SetUnknown(const std::string& name, expr::InputDigests input_digests,
                  std::shared_ptr<const expr::DecidingStep> step);
  // Returns null unless the output is worth running steps for.
  steps::Machine* MachineFor(const Binding& output) const {
    const WantedOutputs& wanted = state_.wanted_outputs;
    return wanted.Wants(OutputName(site_, output.name)) ? wanted.machine() : nullptr;
  }

  void SetObserved(const std::string& name, const Value& value, const workflow::Step& step);
  void KeepReasons(const steps::Reasons& reasons, const workflow::Binding& output);

  OutputSite site_;
  const expr::Condition& reached_;
  RunState& state_;
  JobResult& job_result_;
};

// An output that is still unknown after the steps have been analyzed without running them.
struct OpenOutput {
  const Binding* output;
  expr::InputDigests input_digests;
  std::optional<size_t> step;
  std::optional<expr::UnreliableRun> unreliable_run;
};

std::optional<expr::UnreliableRun> ObstacleOf(const plan::Job& row, size_t step,
                                              const workflow::JobSpec& job,
                                              steps::Machine* machine) {
  static const LazyRE2 kOtherSystem = {R"((?i)mac-?os|windows|\bwin)"};
  if (!RE2::PartialMatch(row.RunnerText(), *kOtherSystem))
    return steps::ObstacleTo(step, job, machine);
  return expr::UnreliableRun{absl::StrCat("job ", Quote(job.name), " does not run on Linux")};
}

bool MayBeOnWindows(const workflow::JobSpec& job, const plan::Job& row) {
  const std::string runner = row.RunnerText();
  return !job.in_container && (absl::StrContainsIgnoreCase(runner, "win") ||
                               (!row.runner && !absl::StrContains(runner, "ubuntu")));
}

steps::RunningJob::System SystemOf(const workflow::JobSpec& job, const plan::Job& row) {
  using System = steps::RunningJob::System;
  static const LazyRE2 kUnix = {"(?i)ubuntu|linux|mac-?os|darwin"};
  static const LazyRE2 kWindows = {R"((?i)windows|\bwin(\b|\d))"};
  if (job.in_container) return System::kUnix;
  // The text of an expression says nothing about its value.
  std::string runner = row.RunnerText();
  if (!row.runner) runner.resize(std::min(runner.find("${{"), runner.size()));
  const bool is_unix = RE2::PartialMatch(runner, *kUnix);
  if (is_unix == RE2::PartialMatch(runner, *kWindows)) return System::kUnknown;
  return is_unix ? System::kUnix : System::kWindows;
}

void ExplainMasks(const std::string& output, const Value& value, std::span<const steps::Mask> masks,
                  JobResult& job_result) {
  for (const steps::Mask& mask : masks) {
    if (expr::Display(value).empty() || !expr::Display(steps::AsSent(value, {&mask, 1})).empty())
      continue;
    job_result.reasons.emplace_back(
        output, plan::Reason{absl::StrCat("the output ", Quote(output),
                                          " holds a value that a step masks, so it is not sent"),
                             mask.step});
  }
}

// Adds what only steps that are run need to know.
void DescribeRunner(const plan::Job& row, steps::RunningJob& running) {
  static const LazyRE2 kArm = {R"((?i)\b(arm|aarch)64\b|-arm\b)"};
  static const LazyRE2 kIntel = {R"((?i)\b(x64|x86.64|amd64)\b)"};
  if (!row.runner) return;
  running.is_hosted = plan::FindHostedRunner(*row.runner).has_value();
  if (running.is_hosted || RE2::PartialMatch(row.RunnerText(), *kIntel))
    running.architecture = "X64";
  if (RE2::PartialMatch(row.RunnerText(), *kArm)) running.architecture = "ARM64";
}

// Another job has its own `github.job`, and its own `vars` if this one has an environment.
Value AsOthersSeeIt(const OutputSite& site, const std::string& name, const Value& value) {
  using Kind = expr::Source::Kind;
  const expr::Sources sources = expr::SourcesOf(value);
  const bool is_own = expr::AnyIs(sources, {Kind::kJob}) ||
                      (site.job.environment && expr::AnyIs(sources, {Kind::kVariable}));
  return is_own && !steps::InputDigestsOf(value)
             ? UnknownOutput(site, name, InputDigestsOrValue(site, name, value))
             : value;
}

void OutputEvaluator::FromSteps(const plan::Job& row, const expr::Scope& scope) {
  const workflow::JobSpec& job = site_.job;
  steps::Machine* machine = state_.wanted_outputs.machine();
  steps::RunningJob running{site_.workflow,           job,
                            state_.workspace,         state_.knowledge.ChangedFiles(),
                            MayBeOnWindows(job, row), state_.tracker.IsOpen(),
                            SystemOf(job, row)};
  if (machine != nullptr) DescribeRunner(row, running);
  expr::Scope with_steps = scope;
  const auto [reasons, masks] = steps::EvaluateSteps(running, with_steps);

  std::vector<OpenOutput> open;
  std::vector<const Binding*> wanted;
  size_t steps_to_run = 0;
  for (const Binding& output : job.outputs) {
    const Value computed =
        AsOthersSeeIt(site_, output.name, state_.Evaluate(output.value, with_steps, reached_));
    const Value value = steps::AsSent(computed, masks);
    job_result_.outputs.Set(output.name, value);
    if (state_.explain) {
      KeepReasons(reasons, output);
      ExplainMasks(output.name, computed, masks, job_result_);
    }
    std::optional<expr::InputDigests> input_digests = steps::InputDigestsOf(value);
    if (!input_digests) continue;
    input_digests->merge(steps::DigestSteps(output, running, scope));
    OpenOutput& it =
        open.emplace_back(&output, *std::move(input_digests), steps::DecidingStepOf(value, job));
    if (it.step) it.unreliable_run = ObstacleOf(row, *it.step, job, MachineFor(output));
    if (MachineFor(output) == nullptr) continue;
    state_.wanted_outputs.Want(expr::SourcesOf(value));
    if (!it.step || it.unreliable_run) continue;
    wanted.push_back(&output);
    steps_to_run = std::max(steps_to_run, *it.step + 1);
  }

  const steps::RunOutputs ran = wanted.empty()
                                    ? steps::RunOutputs()
                                    : steps::RunSteps(running, *machine, steps_to_run, wanted,
                                                      scope, state_.tracker.InFull(reached_));
  if (ran.reliable.size() < wanted.size()) state_.wanted_outputs.Want(ran.missing_values);
  for (auto& [output, input_digests, step, unreliable_run] : open) {
    if (const auto reliable = ran.reliable.find(output->name); reliable != ran.reliable.end()) {
      SetObserved(output->name, reliable->second, job.steps[*step]);
      continue;
    }
    // Without --run-steps, do not mention a step that the flag could not run anyway.
    const bool names_step = step && (!unreliable_run || machine != nullptr);
    if (Contains(wanted, output)) unreliable_run = ran.unreliable_run;
    SetUnknown(output->name, std::move(input_digests),
               names_step ? std::make_shared<expr::DecidingStep>(
                                job.steps[*step].Title(), job.steps[*step].location, unreliable_run)
                          : nullptr);
  }
}

void OutputEvaluator::FromCallee(std::span<const Binding> declared, const steps::Reasons& reasons,
                                 const expr::Scope& scope) {
  for (const Binding& output : declared) {
    const Value value = state_.Evaluate(output.value, scope, reached_);
    job_result_.outputs.Set(output.name, expr::Stringify(value));
    KeepReasons(reasons, output);
    std::optional<expr::InputDigests> input_digests = steps::InputDigestsOf(value);
    if (!input_digests) continue;
    (*input_digests)[absl::StrCat("output ", output.name, " of ", BaseName(site_.job.call->path))] =
        absl::HashOf(output.value.Raw());
    const expr::Sources inner = expr::SourcesOf(value);
    if (state_.wanted_outputs.Wants(OutputName(site_, output.name)))
      state_.wanted_outputs.Want(inner);
    const auto* with_step = FindLast(inner, [](const auto& it) { return it->step != nullptr; });
    SetUnknown(output.name, *std::move(input_digests),
               with_step == nullptr ? nullptr : (*with_step)->step);
  }
}

void OutputEvaluator::SetUnknown(const std::string& name, expr::InputDigests input_digests,
                                 std::shared_ptr<const expr::DecidingStep> step) {
  if (auto blocker = state_.wanted_outputs.BlockerOf(OutputName(site_, name))) {
    step = std::move(blocker);
    input_digests[absl::StrCat("what ", step->title, " reads")] =
        absl::HashOf(step->unreliable_run->why);
  }
  job_result_.outputs.Set(name,
                          UnknownOutput(site_, name, std::move(input_digests), std::move(step)));
}

void OutputEvaluator::SetObserved(const std::string& name, const Value& value,
                                  const workflow::Step& step) {
  job_result_.outputs.Set(name, value.At(step.location));
  job_result_.reasons.emplace_back(
      name, plan::Reason{"that was observed by running " + step.Title(), step.location});
  state_.pending.observed.push_back(std::make_shared<expr::Source>(
      expr::Source{.name = OutputName(site_, name), .location = step.location}));
}

// Keeps the reasons for the step outputs that `output` names, or all if it names none of them.
void OutputEvaluator::KeepReasons(const steps::Reasons& reasons, const Binding& output) {
  const auto is_named = [&](const auto& it) {
    return absl::StrContainsIgnoreCase(output.value.Raw(), absl::StrCat("outputs.", it.first, " "));
  };
  const bool names_any = std::ranges::any_of(reasons, is_named);
  for (const auto& reason : reasons) {
    if (!names_any || is_named(reason))
      job_result_.reasons.emplace_back(output.name, reason.second);
  }
}

class RowEvaluator {
 public:
  RowEvaluator(const workflow::Workflow& workflow, const workflow::JobSpec& job,
               plan::Job& instance, const expr::Scope& scope, RunState& state)
      : workflow_(workflow),
        job_(job),
        instance_(instance),
        visit_(instance_.levels.back().visit),
        reached_(instance_.condition),
        scope_(scope),
        state_(state) {}

  JobResult Evaluate(const plan::MatrixRow& row, plan::SharedJobs& jobs) {
    AppendName(job_, row, scope_, state_, instance_);
    instance_.levels.back().concurrency = state_.Evaluate(job_.concurrency, scope_, reached_);
    JobResult job_result;
    if (!job_.call) {
      job_result = RunSteps(jobs);
    } else {
      job_result = job_.call->callee != nullptr ? RunCallee(*job_.call, jobs)
                                                : StandInForCallee(*job_.call, jobs);
    }
    Check([&](Location& blame) -> absl::Status {
      ASSIGN_OR_RETURN(
          const expr::Object assumed,
          state_.knowledge.AssumedOutputs(workflow_, job_, scope_, callee_inputs_, blame));
      for (const auto& [name, value] : assumed.members) {
        if (state_.workspace.traces()) {
          const Value own = expr::Index(Value::Of(job_result.outputs), Value::String(name));
          Append(
              state_.pending.assumed,
              expr::SourcesOf(UnknownOutput(site(), name, InputDigestsOrValue(site(), name, own))));
        }
        job_result.outputs.Set(name, value);
      }
      return absl::OkStatus();
    });
    return job_result;
  }

 private:
  OutputSite site() const { return {workflow_, job_, visit_->job_ids}; }
  Value ValueOf(const workflow::Template& part) { return state_.Evaluate(part, scope_, reached_); }

  void Check(absl::FunctionRef<absl::Status(Location&)> step) {
    Location blame = job_.location;
    if (const absl::Status status = step(blame); !status.ok())
      state_.Report(status, blame, reached_);
  }

  JobResult RunSteps(plan::SharedJobs& jobs) {
    Check([&](Location& blame) {
      return workflow::SetRunner(ValueOf(*job_.runs_on), instance_, blame);
    });
    if (!job_.timeout) {
      instance_.timeout_minutes = plan::kDefaultTimeoutMinutes;
      instance_.timeout_minutes = instance_.LimitMinutes();
    }
    if (job_.timeout)
      Check([&](Location& blame) {
        return workflow::SetTimeout(ValueOf(*job_.timeout), instance_, blame);
      });
    if (const auto& tolerant = job_.continues_on_error)
      instance_.continues_on_error =
          expr::FromCondition(expr::Truth(ValueOf(*tolerant))).At(tolerant->location);
    if (job_.environment) {
      const Value environment = ValueOf(*job_.environment);
      instance_.environment =
          environment.Find("name") != nullptr ? *environment.Find("name") : environment;
    }
    Conclude(instance_);
    JobResult job_result{.ran = true};
    if (!job_.outputs.empty())
      OutputEvaluator(site(), reached_, state_, job_result).FromSteps(instance_, scope_);
    jobs.push_back(state_.Keep(std::move(instance_)));
    return job_result;
  }

  Value InputFor(const workflow::Argument& argument, const expr::Object& earlier) {
    const auto& [input, passed, constant] = argument;
    if (constant) return *constant;
    if (passed == nullptr) {
      const expr::Scope scope = state_.tracker.NewScope(Value::Of(earlier));
      return workflow::ConvertLeniently(*input, state_.Evaluate(*input->fallback, scope, reached_));
    }
    Location blame;
    absl::StatusOr<Value> value = workflow::ConvertPassed(*input, ValueOf(passed->value), blame);
    if (value.ok()) return *std::move(value);
    state_.Report(value.status(), passed->value.location, reached_);
    return FailedValue(value.status(), passed->value.location);
  }

  JobResult RunCallee(const workflow::Call& call, plan::SharedJobs& jobs) {
    const workflow::Trigger& declared = *call.callee->On(plan::kWorkflowCall);
    expr::Object inputs;
    inputs.members.reserve(call.arguments.size());
    for (const workflow::Argument& argument : call.arguments)
      inputs.members.emplace_back(argument.input->name, InputFor(argument, inputs));
    callee_inputs_ = Value::Of(std::move(inputs));
    expr::Scope scope = state_.tracker.NewScope(callee_inputs_);
    instance_.levels.back().called_concurrency =
        state_.Evaluate(call.callee->concurrency, scope, reached_);
    instance_.name += " / ";
    if (!instance_.other_name.empty()) instance_.other_name += " / ";
    if (!call.read_at_its_ref)
      instance_
          .unevaluated[absl::StrCat("version of ", call.repository, "/", BaseName(call.path))] =
          Value::String(call.ref);

    const CalleeResult inner =
        EvaluateCallee(*call.callee, instance_, std::move(scope), state_, jobs);
    JobResult job_result{.ran = inner.any_ran, .failed = inner.any_failed};
    if (declared.outputs.empty()) return job_result;
    expr::Scope finished = state_.tracker.NewScope(callee_inputs_);
    finished.contexts.Set("jobs", inner.jobs);
    OutputEvaluator(site(), reached_, state_, job_result)
        .FromCallee(declared.outputs, inner.reasons, finished);
    return job_result;
  }

  JobResult StandInForCallee(const workflow::Call& call, plan::SharedJobs& jobs) {
    const std::string hint = absl::StrCat("--remote ", call.repository, "=DIR or --fetch-remotes");
    expr::Object inputs{
        .rest = expr::NewUnknownContext({"inputs", hint}, expr::Unknown::Type::kScalar)};
    for (const workflow::Binding& passed : call.with) {
      inputs.members.push_back({passed.name, ValueOf(passed.value)});
      instance_.unevaluated["input " + passed.name] = inputs.members.back().value;
    }
    callee_inputs_ = Value::Of(std::move(inputs));
    instance_.unevaluated["called workflow"] = Value::String(call.target);
    instance_.unresolved = true;
    instance_.name_is_known = false;
    instance_.hidden_by = {
        std::make_shared<const expr::Source>(expr::Source{call.target, hint, call.location})};
    if (state_.explain)
      instance_.reasons.push_back(
          {absl::StrCat("it calls ", call.target, ", which is not available"), call.location});
    Conclude(instance_);
    jobs.push_back(state_.Keep(std::move(instance_)));
    return {.ran = true, .outputs = UnknownOutputs(site(), callee_inputs_.object())};
  }

  const workflow::Workflow& workflow_;
  const workflow::JobSpec& job_;
  plan::Job& instance_;
  std::shared_ptr<const plan::Visit> visit_;
  expr::Condition reached_;
  const expr::Scope& scope_;
  RunState& state_;
  Value callee_inputs_;
};

}  // namespace

JobResult EvaluateRow(const workflow::Workflow& workflow, const workflow::JobSpec& job,
                      const plan::MatrixRow& row, plan::Job&& instance, const expr::Scope& scope,
                      RunState& state, plan::SharedJobs& jobs) {
  return RowEvaluator(workflow, job, instance, scope, state).Evaluate(row, jobs);
}

void AppendName(const workflow::JobSpec& job, const plan::MatrixRow& row, const expr::Scope& scope,
                RunState& state, plan::Job& instance) {
  const Value given =
      job.display_name
          ? expr::Stringify(state.Evaluate(*job.display_name, scope, instance.condition))
          : Value();
  const bool computed = job.display_name && !job.display_name->is_constant();
  std::string base = expr::Display(given);
  if (computed) absl::StripAsciiWhitespace(&base);
  const std::span<const Value> shown =
      computed && !base.empty() ? std::span<const Value>() : std::span(row.shown);
  const bool known = !given.is_unknown() && std::ranges::all_of(shown, &Value::IsFullyKnown);
  const std::string whole = workflow::NameWithValues(base.empty() ? job.name : base, shown);
  const bool stays_whole = !known || (job.call && shown.empty());
  const std::string part = stays_whole ? whole : workflow::CutName(whole);
  const bool in_doubt = part != whole && (computed || job.call);
  if (in_doubt && instance.other_name.empty()) instance.other_name = instance.name;
  if (in_doubt || !instance.other_name.empty()) instance.other_name += in_doubt ? whole : part;
  instance.name += part;
  instance.levels.back().given_name = given;
  instance.name_is_known &= known;
  expr::MergeSources(instance.unevaluated_for, expr::SourcesOf(given));
  expr::MergeSources(instance.unevaluated_for, expr::SourcesOf(row.values));
}

void Conclude(plan::Job& job) {
  job.status = job.condition.known() && !job.unexpanded && !job.unresolved ? plan::Status::kRuns
                                                                           : plan::Status::kDepends;
}

}  // namespace muster::evaluate

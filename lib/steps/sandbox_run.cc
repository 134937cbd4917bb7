#include "lib/steps/sandbox_run.h"

#include <algorithm>
#include <cstddef>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/str_split.h"
#include "lib/base/changes.h"
#include "lib/base/containers.h"
#include "lib/base/file_tree.h"
#include "lib/base/path.h"
#include "lib/base/source.h"
#include "lib/base/status_macros.h"
#include "lib/base/unicode.h"
#include "lib/base/wording.h"
#include "lib/expr/cases.h"
#include "lib/expr/describe.h"
#include "lib/expr/evaluate.h"
#include "lib/expr/functions.h"
#include "lib/expr/json.h"
#include "lib/expr/source.h"
#include "lib/expr/unknown.h"
#include "lib/expr/value.h"
#include "lib/plan/scenario.h"
#include "lib/steps/actions.h"
#include "lib/steps/machine.h"
#include "lib/steps/masks.h"
#include "lib/steps/runner.h"
#include "lib/steps/script.h"
#include "lib/steps/workspace.h"
#include "lib/workflow/read_steps.h"
#include "lib/workflow/template.h"
#include "lib/workflow/workflow.h"
#include "re2/re2.h"

namespace muster::steps {
namespace {

using expr::Value;
using workflow::RunOptions;

// A runner sets these, and their values are not known.
constexpr std::string_view kOfTheRunner =
    "AGENT_TOOLSDIRECTORY ANDROID_HOME EUID GITHUB_ACTION_REF GITHUB_ACTION_REPOSITORY HOSTNAME "
    "ImageOS ImageVersion JAVA_HOME LOGNAME RUNNER_ENVIRONMENT RUNNER_NAME RUNNER_TOOL_CACHE "
    "RUNNER_WORKSPACE UID USER";

EventInfo EventInfoOf(const RunningJob& running, const expr::Scope& scope, bool second_time) {
  const auto known = [&](const char* path) {
    const Value value = ReadContext(absl::StrCat("github.", path), scope);
    return value.is_scalar() ? expr::ToText(value) : "";
  };
  EventInfo event_info{.event = known("event_name"),
                       .repository = known("repository"),
                       .ref = known("ref"),
                       .base_branch = known("base_ref"),
                       .head_branch = known("head_ref"),
                       .changes = running.changed_files,
                       .second_time = second_time};
  if (event_info.base_branch.empty())
    event_info.base_branch = known("event.repository.default_branch");
  if (event_info.changes == nullptr || !plan::IsPullRequest(event_info.event)) return event_info;
  for (const std::string& number : {known("event.pull_request.number"), known("event.number"),
                                    std::string(second_time ? kSecondNumber : "1")}) {
    if (event_info.number.empty()) event_info.number = number;
  }
  return event_info;
}

const workflow::Step& LastStep(const Trial& trial) {
  return trial.running.job.steps[trial.steps - 1];
}

// Sorts the lists in an output. Generators iterate over sets, and the order of rows changes no job.
std::string InAnyOrder(const std::string& output) {
  const auto sorted = [](const Value& value) {
    if (!value.is_array()) return expr::Describe(value);
    std::vector<std::string> items = Mapped(value.array().items, expr::Describe);
    std::ranges::sort(items);
    return absl::StrJoin(items, "\n");
  };
  const Value json = expr::ParseJson(output).value_or(Value());
  if (!json.is_object()) return json.is_array() ? sorted(json) : output;
  return JoinMapped(json.object().members, "\n\n",
                    [&](const expr::Object::Member& it) { return it.name + sorted(it.value); });
}

RunOutputs RunOnce(Trial& trial, expr::Scope scope, bool second_time, bool real_history) {
  const RunningJob& running = trial.running;
  for (auto& [name, context] : scope.contexts.members) {
    if (second_time && HasWord("github inputs needs", name)) context = Varied(context);
  }
  EventInfo event_info = EventInfoOf(running, scope, second_time);
  event_info.real_history = real_history;
  const absl::StatusOr<std::unique_ptr<Session>> session = trial.machine.Start(event_info);
  if (!session.ok())
    return {.unreliable_run = {absl::StrCat("the job ", session.status().message())}};
  SandboxRun sandbox_run(trial, **session, event_info);
  const EvaluatedSteps evaluated = EvaluateSteps(running, scope, &sandbox_run);

  trial.asked_git |= (*session)->asked_git();

  RunOutputs result{.unreliable_run = sandbox_run.unreliable_run().value_or(
                        expr::UnreliableRun{"the output cannot be evaluated"}),
                    .missing_values = sandbox_run.missing_values()};
  for (const workflow::Binding* output : trial.wanted) {
    Location ignored;
    absl::StatusOr<Value> value = workflow::Evaluate(output->value, scope, ignored);
    if (value.ok()) value = trial.Settle(AsSent(*value, evaluated.masks));
    const expr::Sources unknowns = expr::SourcesOf(value.value_or(Value()));
    if (!unknowns.empty() && !DecidingStepOf(*value, running.job))
      result.unreliable_run = {
          absl::StrCat("the output depends on ", unknowns[0]->name, ", which is not known")};
    if (!value.ok() || !value->IsFullyKnown()) continue;
    const Setting& setting = (*session)->setting();
    const std::string text =
        absl::StrReplaceAll(expr::ToText(*value), {{setting.system_temp, "/tmp"}});
    if (absl::StrContains(text, setting.root)) {
      result.unreliable_run = {"the output holds a path of the runner"};
    } else {
      result.reliable[output->name] = Value::String(text).At(LastStep(trial).location);
    }
  }
  return result;
}

RunOutputs RunTwice(Trial& trial, const expr::Scope& scope, bool real_history) {
  const size_t lacked = trial.lacked_variables.size();
  RunOutputs first = RunOnce(trial, scope, /*second_time=*/false, real_history);
  if (trial.lacked_variables.size() > lacked) return RunTwice(trial, scope, real_history);
  if (first.reliable.empty()) return first;

  const RunOutputs second = RunOnce(trial, scope, /*second_time=*/true, real_history);
  const size_t differing = std::erase_if(first.reliable, [&](const auto& it) {
    const auto again = second.reliable.find(it.first);
    return again == second.reliable.end() ||
           InAnyOrder(again->second.string()) != InAnyOrder(it.second.string());
  });
  if (differing > 0)
    first.unreliable_run = {LastStep(trial).Title() + " gives a different result when run again"};
  return first;
}

// The real history can be large, so it is copied only for what a made-up one does not answer.
RunOutputs RunCase(Trial& trial, const expr::Scope& scope) {
  RunOutputs made_up = RunTwice(trial, scope, /*real_history=*/false);
  const Changes* changes = trial.running.changed_files;
  if (made_up.reliable.size() == trial.wanted.size() || !trial.asked_git || changes == nullptr ||
      !trial.machine.HasHistory(*changes))
    return made_up;
  RunOutputs real = RunTwice(trial, scope, /*real_history=*/true);
  real.reliable.merge(made_up.reliable);
  return real;
}

}  // namespace

std::optional<size_t> DecidingStepOf(const Value& value, const workflow::JobSpec& job) {
  std::optional<size_t> last;
  for (const auto& source : expr::SourcesOf(value)) {
    const auto step = std::ranges::find(job.steps, source->location, &workflow::Step::location);
    if (step != job.steps.end())
      last = std::max<size_t>(last.value_or(0), step - job.steps.begin());
  }
  return last;
}

ActionPlace FindRemoteAction(const workflow::Step& step, Machine& machine) {
  static const LazyRE2 kRemote = {R"((\w[\w.-]*/[\w.-]+)/?([^@]*)@(.+))"};
  ActionPlace place;
  if (RoleOf(step.uses) != Role::kCheckout && !CanBeLeftOut(step.uses) &&
      RE2::FullMatch(step.uses, *kRemote, &place.repository, &place.folder, &place.ref))
    place.files = machine.FindActions(place.repository, place.ref);
  return place;
}

std::optional<expr::UnreliableRun> ObstacleTo(size_t step, const workflow::JobSpec& job,
                                              Machine* machine) {
  for (const workflow::Step& it : std::span(job.steps).first(step + 1)) {
    const bool can_be_passed =
        it.condition || RoleOf(it.uses) == Role::kCheckout || CanBeLeftOut(it.uses);
    if (it.uses.empty() || workflow::LocalActionFolder(it.uses) ||
        (can_be_passed && &it != &job.steps[step]) ||
        (machine != nullptr && FindRemoteAction(it, *machine).files != nullptr))
      continue;
    return expr::UnreliableRun{absl::StrCat(it.Title(), " ", UsesAnAction(it))};
  }
  return std::nullopt;
}

RunOutputs RunSteps(const RunningJob& running, Machine& machine, size_t steps,
                    std::span<const workflow::Binding* const> wanted, const expr::Scope& scope,
                    const expr::Condition& reached) {
  Trial trial{running, machine, steps, wanted, expr::Cases(reached)};
  trial.running.may_fail = false;
  RunOutputs all = RunCase(trial, scope);
  while (!all.reliable.empty() && trial.cases.Next()) {
    RunOutputs next = RunCase(trial, scope);
    Append(all.missing_values, next.missing_values);
    if (std::erase_if(all.reliable,
                      [&](const auto& it) { return !next.reliable.contains(it.first); }) > 0)
      all.unreliable_run = next.unreliable_run;
    for (auto& [name, value] : all.reliable)
      value = expr::Choose(trial.cases.current(), next.reliable[name], value);
  }
  if (!trial.cases.too_many()) return all;
  return {.unreliable_run = {absl::StrCat(LastStep(trial).Title(), " would have to run for over ",
                                          expr::Cases::kMost, " combinations of unknown values")}};
}

Value Trial::Settle(const Value& value) {
  return InputDigestsOf(value) ? value : cases.Settle(value);
}

namespace {

std::string CommandLine(const std::string& shell, bool in_container) {
  if (shell.empty()) return in_container ? "sh -e {0}" : "bash -e {0}";
  if (shell == "bash") return "bash --noprofile --norc -e -o pipefail {0}";
  if (shell == "sh") return "sh -e {0}";
  return absl::StrContains(shell, "{0}") ? shell : shell + " {0}";
}

Writes WritesOf(const Variables& written, const Location& step) {
  return {.later = Mapped(written, [&](const auto& it) {
            return Writes::Write{it.first, Value::String(it.second).At(step), true};
          })};
}

}  // namespace

void SandboxRun::Prepare(expr::Scope& scope) const {
  expr::Object github =
      WithSetting(ReadContext("github", scope), session_.setting(), event_info_.number).object();
  github.Set("job", Value::String(running_.job.name));
  github.Set("action_path", Value());
  scope.contexts.Set("github", Value::Of(std::move(github)));
  expr::Object runner{{{"temp", Value::String(session_.setting().temp)}},
                      ContextAtRunTime("runner")};
  if (running_.system == RunningJob::System::kUnix) runner.Set("os", Value::String("Linux"));
  if (!running_.architecture.empty()) runner.Set("arch", Value::String(running_.architecture));
  scope.contexts.Set("runner", Value::Of(std::move(runner)));
}

void SandboxRun::Advance(const workflow::Step& step) {
  ++begun_;
  title_ = step.Title();
  cancelled_ = step.cancelled;
}

void SandboxRun::End(std::string_view why, std::string log) {
  if (!unreliable_run_) unreliable_run_ = {absl::StrCat(title_, " ", why), std::move(log)};
}

std::optional<ScriptEffect> SandboxRun::Run(const workflow::Step& step, const expr::Condition& runs,
                                            bool harmless, const expr::Scope& scope) {
  const absl::StatusOr<Launch> launch = LaunchOf(step, runs, scope);
  const StepResult step_result =
      launch.ok() ? session_.Run(*launch)
                  : StepResult{.unreliable_run = {{std::string(launch.status().message())}}};
  if (!step_result.unreliable_run) {
    const auto mask = [&](const std::string& it) {
      return Mask{Value::String(it), true, step.location};
    };
    return ScriptEffect{WritesOf(step_result.outputs, step.location),
                        WritesOf(step_result.env, step.location), Mapped(step_result.masks, mask),
                        step_result.path};
  }
  if (!step_result.lacked_variable.empty())
    trial_.lacked_variables.insert(step_result.lacked_variable);
  End(step_result.unreliable_run->why, step_result.unreliable_run->log);
  if (harmless) passed_over_ = std::exchange(unreliable_run_, std::nullopt);
  return std::nullopt;
}

const FileTree* SandboxRun::CheckOut(const expr::Condition& runs, const expr::Object& inputs,
                                     const expr::Scope& scope) {
  const auto files = [&]() -> absl::StatusOr<const FileTree*> {
    RETURN_IF_ERROR(RequireKnown(expr::FromCondition(runs)));
    expr::Object settled = inputs;
    for (expr::Object::Member& it : settled.members) it.value = trial_.Settle(it.value);
    ASSIGN_OR_RETURN(const Checkout checkout, CheckoutOf(settled, scope));
    return session_.CheckOut(checkout);
  }();
  if (!files.ok()) End(files.status().message());
  return files.value_or(nullptr);
}

Value SandboxRun::Download(const ActionPlace& action) {
  const absl::StatusOr<std::string> root = session_.Download(action.repository, action.ref);
  if (root.ok()) return Value::String(JoinPath(*root, action.folder));
  End(root.status().message());
  return AtRunTime("github.action_path", {});
}

absl::Status SandboxRun::RequireKnown(const Value& value) {
  if (value.IsFullyKnown()) return absl::OkStatus();
  const expr::Sources sources = expr::SourcesOf(value);
  Append(lacked_, sources);
  const bool from_a_step = sources.empty() || (sources[0]->input_digests != nullptr &&
                                               absl::StrContains(sources[0]->name, ' '));
  return absl::FailedPreconditionError(
      absl::StrCat("reads ", from_a_step ? "what an earlier step gives" : sources[0]->name,
                   ", which is not known"));
}

absl::StatusOr<std::string> SandboxRun::TextOf(const workflow::Template* part,
                                               const expr::Scope& scope) {
  if (part == nullptr) return "";
  Location ignored;
  const absl::StatusOr<Value> value = workflow::Evaluate(*part, scope, ignored);
  RETURN_IF_ERROR(Prefixed("has an expression that fails", value.status()));
  const Value settled = trial_.Settle(*value);
  RETURN_IF_ERROR(RequireKnown(settled));
  return expr::ToText(settled);
}

absl::StatusOr<Launch> SandboxRun::LaunchOf(const workflow::Step& step, const expr::Condition& runs,
                                            const expr::Scope& scope) {
  RETURN_IF_ERROR(RequireKnown(expr::FromCondition(runs)));
  if (cancelled_) return absl::FailedPreconditionError("runs until a later step cancels it");
  Launch launch{.label = absl::StrCat(title_, " of ", BaseName(running_.workflow.path), ":",
                                      running_.job.name),
                .path = path_,
                .on_usual_runner = running_.is_hosted && running_.architecture == "X64" &&
                                   !running_.job.in_container};
  ASSIGN_OR_RETURN(launch.script, TextOf(&*step.run, scope));
  ASSIGN_OR_RETURN(launch.folder,
                   TextOf(running_.Option(step, &RunOptions::working_directory), scope));
  ASSIGN_OR_RETURN(const std::string shell,
                   TextOf(running_.Option(step, &RunOptions::shell), scope));
  launch.shell = CommandLine(shell, running_.job.in_container);

  const expr::Object& env = scope.contexts.Find("env")->object();
  if (env.rest) return absl::FailedPreconditionError("has an `env` that is not known");
  expr::Object variables = env;
  for (const char* key : {"os", "arch", "temp"})
    variables.Set("RUNNER_" + absl::AsciiStrToUpper(key),
                  expr::Index(*scope.contexts.Find("runner"), Value::String(key)));
  for (auto& [name, value] : variables.members) {
    if (FindByName(step.env, name) != nullptr || trial_.lacked_variables.contains(name))
      value = trial_.Settle(value);
    if (RequireKnown(value).ok()) {
      launch.variables[name] = expr::ToText(value);
    } else {
      launch.unknown_variables.push_back(name);
    }
  }
  // A runner or a container sets these too, and the machine does not.
  for (const std::string& name : running_.job.container_variables) {
    if (!launch.variables.contains(name)) launch.unknown_variables.push_back(name);
  }
  for (const std::string_view name : absl::StrSplit(kOfTheRunner, ' ')) {
    if (!launch.variables.contains(std::string(name))) launch.unknown_variables.emplace_back(name);
  }
  DescribeEvent(*scope.contexts.Find("github"), launch);
  return launch;
}

absl::StatusOr<Checkout> SandboxRun::CheckoutOf(const expr::Object& inputs,
                                                const expr::Scope& scope) {
  const auto input = [&](const char* name) { return InputText(inputs, name); };
  const auto github = [&](const char* name) {
    return expr::Display(expr::Index(*scope.contexts.Find("github"), Value::String(name)));
  };
  for (const auto& [name, value] : inputs.members) {
    if (HasWord("path fetch-depth fetch-tags submodules lfs sparse-checkout", name))
      RETURN_IF_ERROR(RequireKnown(value));
  }
  if (input("lfs") == "true") return absl::FailedPreconditionError("checks out files of Git LFS");
  Checkout checkout{.folder = input("path"),
                    .tags = input("fetch-tags") == "true",
                    .submodules = HasWord("true recursive", input("submodules")),
                    .sparse = input("sparse-checkout"),
                    .cone = input("sparse-checkout-cone-mode") != "false"};
  if (!absl::SimpleAtoi(input("fetch-depth"), &checkout.depth)) checkout.depth = 1;

  const std::string ref = input("ref");
  checkout.on_head_branch =
      !ref.empty() && ref == github("head_ref") && inputs.Find("ref")->is_string();
  checkout.at_head = checkout.on_head_branch || absl::StrContains(ref, "pull_request.head") ||
                     (!ref.empty() && ref == session_.setting().head_sha);
  if (ChecksOutThisChange(inputs, scope)) return checkout;
  for (const char* name : {"repository", "ref"}) {
    if (const Value* given = inputs.Find(name)) RETURN_IF_ERROR(RequireKnown(*given));
  }
  if (input("repository").empty() || EqualsFolded(input("repository"), github("repository")))
    return absl::FailedPreconditionError("checks out another commit");
  checkout.repository = input("repository");
  checkout.ref = ref;
  return checkout;
}

}  // namespace muster::steps

#include "lib/steps/sandbox_run.h"

#include <algorithm>
#include <array>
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
#include "absl/strings/match.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_replace.h"
#include "lib/base/containers.h"
#include "lib/base/file_tree.h"
#include "lib/base/path.h"
#include "lib/base/source.h"
#include "lib/base/status_macros.h"
#include "lib/base/unicode.h"
#include "lib/base/wording.h"
#include "lib/expr/describe.h"
#include "lib/expr/evaluate.h"
#include "lib/expr/functions.h"
#include "lib/expr/json.h"
#include "lib/expr/source.h"
#include "lib/expr/unknown.h"
#include "lib/expr/value.h"
#include "lib/steps/actions.h"
#include "lib/steps/machine.h"
#include "lib/steps/masks.h"
#include "lib/steps/runner.h"
#include "lib/steps/script.h"
#include "lib/steps/workspace.h"
#include "lib/workflow/read_steps.h"
#include "lib/workflow/template.h"
#include "lib/workflow/workflow.h"

namespace muster::steps {
namespace {

using expr::Value;
using workflow::RunOptions;

EventInfo EventInfoOf(const RunningJob& running, const expr::Scope& scope) {
  const auto known = [&](const char* path) {
    const Value value = ReadContext(absl::StrCat("github.", path), scope);
    return value.is_string() ? value.string() : "";
  };
  EventInfo event_info{.event = known("event_name"),
                       .repository = known("repository"),
                       .ref = known("ref"),
                       .base_branch = known("base_ref"),
                       .head_branch = known("head_ref"),
                       .has_plain_commits = !known("event.pull_request.title").empty()};
  if (event_info.base_branch.empty())
    event_info.base_branch = known("event.repository.default_branch");
  if (running.changed_files != nullptr) event_info.changed_files = running.changed_files->paths();
  return event_info;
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

RunOutputs RunOnce(const RunningJob& running, Machine& machine, const EventInfo& event_info,
                   size_t steps, std::span<const workflow::Binding* const> wanted,
                   expr::Scope scope) {
  const absl::StatusOr<std::unique_ptr<Session>> session = machine.Start(event_info);
  if (!session.ok())
    return {.unreliable_run = {absl::StrCat("the job ", session.status().message())}};
  SandboxRun sandbox_run(running, **session, steps);
  const EvaluatedSteps evaluated = EvaluateSteps(running, scope, &sandbox_run);

  RunOutputs result{.unreliable_run = sandbox_run.unreliable_run().value_or(
                        expr::UnreliableRun{"the output cannot be evaluated"}),
                    .missing_values = sandbox_run.missing_values()};
  for (const workflow::Binding* output : wanted) {
    Location ignored;
    absl::StatusOr<Value> value = workflow::Evaluate(output->value, scope, ignored);
    if (value.ok()) value = AsSent(*value, evaluated.masks);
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
      result.reliable[output->name] = text;
    }
  }
  return result;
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

std::optional<expr::UnreliableRun> ObstacleTo(size_t step, const workflow::JobSpec& job) {
  for (const workflow::Step& it : std::span(job.steps).first(step + 1)) {
    const bool can_be_passed =
        it.condition || RoleOf(it.uses) == Role::kCheckout || CanBeLeftOut(it.uses);
    if (it.uses.empty() || workflow::LocalActionFolder(it.uses) ||
        (can_be_passed && &it != &job.steps[step]))
      continue;
    return expr::UnreliableRun{absl::StrCat(it.Title(), " ", UsesAnAction(it))};
  }
  return std::nullopt;
}

RunOutputs RunSteps(const RunningJob& running, Machine& machine, size_t steps,
                    std::span<const workflow::Binding* const> wanted, const expr::Scope& scope) {
  RunningJob succeeding = running;
  succeeding.may_fail = false;
  EventInfo event_info = EventInfoOf(running, scope);
  RunOutputs first = RunOnce(succeeding, machine, event_info, steps, wanted, scope);
  if (first.reliable.empty()) return first;

  event_info.second_time = true;
  const RunOutputs second = RunOnce(succeeding, machine, event_info, steps, wanted, scope);
  const size_t differing = std::erase_if(first.reliable, [&](const auto& it) {
    const auto again = second.reliable.find(it.first);
    return again == second.reliable.end() || InAnyOrder(again->second) != InAnyOrder(it.second);
  });
  if (differing > 0)
    first.unreliable_run = {absl::StrCat(running.job.steps[steps - 1].Title(),
                                         " gives a different result when run again")};
  return first;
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
  expr::Object github = WithSetting(ReadContext("github", scope), session_.setting()).object();
  github.Set("job", Value::String(running_.job.name));
  github.Set("action_path", Value());
  scope.contexts.Set("github", Value::Of(std::move(github)));
  scope.contexts.Set("runner",
                     Value::Of(expr::Object{{{"os", Value::String("Linux")},
                                             {"temp", Value::String(session_.setting().temp)}},
                                            ContextAtRunTime("runner")}));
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
  End(step_result.unreliable_run->why, step_result.unreliable_run->log);
  if (harmless) passed_over_ = std::exchange(unreliable_run_, std::nullopt);
  return std::nullopt;
}

const FileTree* SandboxRun::CheckOut(const expr::Condition& runs, const expr::Object& inputs,
                                     const expr::Scope& scope) {
  const auto files = [&]() -> absl::StatusOr<const FileTree*> {
    RETURN_IF_ERROR(RequireKnown(expr::FromCondition(runs)));
    ASSIGN_OR_RETURN(const Checkout checkout, CheckoutOf(inputs, scope));
    return session_.CheckOut(checkout);
  }();
  if (!files.ok()) End(files.status().message());
  return files.value_or(nullptr);
}

Value SandboxRun::Download(const std::string& folder) {
  const workflow::Workflow::Home& home = running_.workflow.home;
  const absl::StatusOr<std::string> root = session_.Download(home.repository, home.ref);
  if (root.ok()) return Value::String(JoinPath(*root, folder));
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
  RETURN_IF_ERROR(RequireKnown(*value));
  return expr::ToText(*value);
}

absl::StatusOr<Launch> SandboxRun::LaunchOf(const workflow::Step& step, const expr::Condition& runs,
                                            const expr::Scope& scope) {
  RETURN_IF_ERROR(RequireKnown(expr::FromCondition(runs)));
  if (cancelled_) return absl::FailedPreconditionError("runs until a later step cancels it");
  Launch launch{.label = absl::StrCat(title_, " of ", BaseName(running_.workflow.path), ":",
                                      running_.job.name),
                .path = path_};
  ASSIGN_OR_RETURN(launch.script, TextOf(&*step.run, scope));
  ASSIGN_OR_RETURN(launch.folder,
                   TextOf(running_.Option(step, &RunOptions::working_directory), scope));
  ASSIGN_OR_RETURN(const std::string shell,
                   TextOf(running_.Option(step, &RunOptions::shell), scope));
  launch.shell = CommandLine(shell, running_.job.in_container);

  const expr::Object& env = scope.contexts.Find("env")->object();
  if (env.rest) return absl::FailedPreconditionError("has an `env` that is not known");
  for (const auto& [name, value] : env.members) {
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
  Append(launch.unknown_variables,
         std::array{"RUNNER_NAME", "RUNNER_ENVIRONMENT", "RUNNER_TOOL_CACHE", "RUNNER_WORKSPACE",
                    "GITHUB_ACTION_REF", "GITHUB_ACTION_REPOSITORY"});
  if (running_.may_be_on_arm) launch.unknown_variables.emplace_back("RUNNER_ARCH");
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
    if (HasWord("path fetch-depth submodules lfs sparse-checkout", name))
      RETURN_IF_ERROR(RequireKnown(value));
  }
  if (input("lfs") == "true") return absl::FailedPreconditionError("checks out files of Git LFS");
  Checkout checkout{.folder = input("path"),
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

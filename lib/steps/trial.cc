#include "lib/steps/trial.h"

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

Occasion OccasionOf(const JobAtWork& at_work, const expr::Scope& scope) {
  const auto known = [&](const char* path) {
    const Value value = ReadContext(absl::StrCat("github.", path), scope);
    return value.is_string() ? value.string() : "";
  };
  Occasion occasion{.event = known("event_name"),
                    .repository = known("repository"),
                    .ref = known("ref"),
                    .base_branch = known("base_ref"),
                    .head_branch = known("head_ref"),
                    .has_plain_commits = !known("event.pull_request.title").empty()};
  if (occasion.base_branch.empty()) occasion.base_branch = known("event.repository.default_branch");
  if (at_work.changed_files != nullptr) occasion.changed_files = at_work.changed_files->paths();
  return occasion;
}

// Generators walk over sets, and the order of a matrix's rows changes no job.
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

RunOutputs RunOnce(const JobAtWork& at_work, Machine& machine, const Occasion& occasion,
                   size_t steps, std::span<const workflow::Binding* const> wanted,
                   expr::Scope scope) {
  const absl::StatusOr<std::unique_ptr<Session>> session = machine.Start(occasion);
  if (!session.ok()) return {.doubt = {absl::StrCat("the job ", session.status().message())}};
  Trial trial(at_work, **session, steps);
  const SettledSteps settled = SettleSteps(at_work, scope, &trial);

  RunOutputs result{.doubt = trial.doubt().value_or(expr::Doubt{"the output cannot be evaluated"}),
                    .lacked = trial.lacked()};
  for (const workflow::Binding* output : wanted) {
    Location ignored;
    absl::StatusOr<Value> value = workflow::Evaluate(output->value, scope, ignored);
    if (value.ok()) value = AsSent(*value, settled.masks);
    const expr::Sources unknowns = expr::SourcesOf(value.value_or(Value()));
    if (!unknowns.empty() && !DecidingStepOf(*value, at_work.job))
      result.doubt = {
          absl::StrCat("the output rests on ", unknowns[0]->name, ", which is not known")};
    if (!value.ok() || !value->IsFullyKnown()) continue;
    const Setting& setting = (*session)->setting();
    const std::string text =
        absl::StrReplaceAll(expr::ToText(*value), {{setting.system_temp, "/tmp"}});
    if (absl::StrContains(text, setting.root)) {
      result.doubt = {"the output holds a path of the runner"};
    } else {
      result.believed[output->name] = text;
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

std::optional<expr::Doubt> ObstacleTo(size_t step, const workflow::JobSpec& job) {
  for (const workflow::Step& it : std::span(job.steps).first(step + 1)) {
    const bool can_be_passed =
        it.condition || RoleOf(it.uses) == Role::kCheckout || CanBeLeftOut(it.uses);
    if (it.uses.empty() || workflow::LocalActionFolder(it.uses) ||
        (can_be_passed && &it != &job.steps[step]))
      continue;
    return expr::Doubt{absl::StrCat(it.Title(), " ", UsesAnAction(it))};
  }
  return std::nullopt;
}

RunOutputs RunSteps(const JobAtWork& at_work, Machine& machine, size_t steps,
                    std::span<const workflow::Binding* const> wanted, const expr::Scope& scope) {
  JobAtWork succeeding = at_work;
  succeeding.may_fail = false;
  Occasion occasion = OccasionOf(at_work, scope);
  RunOutputs first = RunOnce(succeeding, machine, occasion, steps, wanted, scope);
  if (first.believed.empty()) return first;

  occasion.second_time = true;
  const RunOutputs second = RunOnce(succeeding, machine, occasion, steps, wanted, scope);
  const size_t differing = std::erase_if(first.believed, [&](const auto& it) {
    const auto again = second.believed.find(it.first);
    return again == second.believed.end() || InAnyOrder(again->second) != InAnyOrder(it.second);
  });
  if (differing > 0)
    first.doubt = {
        absl::StrCat(at_work.job.steps[steps - 1].Title(), " answers differently a second time")};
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

void Trial::Prepare(expr::Scope& scope) const {
  expr::Object github = WithSetting(ReadContext("github", scope), session_.setting()).object();
  github.Set("job", Value::String(at_work_.job.name));
  github.Set("action_path", Value());
  scope.contexts.Set("github", Value::Of(std::move(github)));
  scope.contexts.Set("runner",
                     Value::Of(expr::Object{{{"os", Value::String("Linux")},
                                             {"temp", Value::String(session_.setting().temp)}},
                                            ContextAtRunTime("runner")}));
}

void Trial::Advance(const workflow::Step& step) {
  ++begun_;
  title_ = step.Title();
  cancelled_ = step.cancelled;
}

void Trial::End(std::string_view why, std::string log) {
  if (!doubt_) doubt_ = {absl::StrCat(title_, " ", why), std::move(log)};
}

std::optional<ScriptEffect> Trial::Run(const workflow::Step& step, const expr::Condition& runs,
                                       bool harmless, const expr::Scope& scope) {
  const absl::StatusOr<Launch> launch = LaunchOf(step, runs, scope);
  const Legacy legacy = launch.ok() ? session_.Run(*launch)
                                    : Legacy{.doubt = {{std::string(launch.status().message())}}};
  if (!legacy.doubt) {
    const auto mask = [&](const std::string& it) {
      return Mask{Value::String(it), true, step.location};
    };
    return ScriptEffect{WritesOf(legacy.outputs, step.location),
                        WritesOf(legacy.env, step.location), Mapped(legacy.masks, mask),
                        legacy.path};
  }
  End(legacy.doubt->why, legacy.doubt->log);
  if (harmless) passed_over_ = std::exchange(doubt_, std::nullopt);
  return std::nullopt;
}

const FileTree* Trial::CheckOut(const expr::Condition& runs, const expr::Object& inputs,
                                const expr::Scope& scope) {
  const auto files = [&]() -> absl::StatusOr<const FileTree*> {
    RETURN_IF_ERROR(RequireKnown(expr::FromCondition(runs)));
    ASSIGN_OR_RETURN(const Checkout checkout, CheckoutOf(inputs, scope));
    return session_.CheckOut(checkout);
  }();
  if (!files.ok()) End(files.status().message());
  return files.value_or(nullptr);
}

Value Trial::Download(const std::string& folder) {
  const workflow::Workflow::Home& home = at_work_.workflow.home;
  const absl::StatusOr<std::string> root = session_.Download(home.repository, home.ref);
  if (root.ok()) return Value::String(JoinPath(*root, folder));
  End(root.status().message());
  return AtRunTime("github.action_path", {});
}

absl::Status Trial::RequireKnown(const Value& value) {
  if (value.IsFullyKnown()) return absl::OkStatus();
  const expr::Sources sources = expr::SourcesOf(value);
  Append(lacked_, sources);
  const bool from_a_step = sources.empty() || (sources[0]->ingredients != nullptr &&
                                               absl::StrContains(sources[0]->name, ' '));
  return absl::FailedPreconditionError(
      absl::StrCat("reads ", from_a_step ? "what an earlier step gives" : sources[0]->name,
                   ", which is not known"));
}

absl::StatusOr<std::string> Trial::TextOf(const workflow::Template* part,
                                          const expr::Scope& scope) {
  if (part == nullptr) return "";
  Location ignored;
  const absl::StatusOr<Value> value = workflow::Evaluate(*part, scope, ignored);
  RETURN_IF_ERROR(Prefixed("has an expression that fails", value.status()));
  RETURN_IF_ERROR(RequireKnown(*value));
  return expr::ToText(*value);
}

absl::StatusOr<Launch> Trial::LaunchOf(const workflow::Step& step, const expr::Condition& runs,
                                       const expr::Scope& scope) {
  RETURN_IF_ERROR(RequireKnown(expr::FromCondition(runs)));
  if (cancelled_) return absl::FailedPreconditionError("runs until a later step cancels it");
  Launch launch{.label = absl::StrCat(title_, " of ", BaseName(at_work_.workflow.path), ":",
                                      at_work_.job.name),
                .path = path_};
  ASSIGN_OR_RETURN(launch.script, TextOf(&*step.run, scope));
  ASSIGN_OR_RETURN(launch.folder,
                   TextOf(at_work_.Option(step, &RunOptions::working_directory), scope));
  ASSIGN_OR_RETURN(const std::string shell,
                   TextOf(at_work_.Option(step, &RunOptions::shell), scope));
  launch.shell = CommandLine(shell, at_work_.job.in_container);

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
  for (const std::string& name : at_work_.job.container_variables) {
    if (!launch.variables.contains(name)) launch.unknown_variables.push_back(name);
  }
  Append(launch.unknown_variables,
         std::array{"RUNNER_NAME", "RUNNER_ENVIRONMENT", "RUNNER_TOOL_CACHE", "RUNNER_WORKSPACE",
                    "GITHUB_ACTION_REF", "GITHUB_ACTION_REPOSITORY"});
  if (at_work_.may_be_on_arm) launch.unknown_variables.emplace_back("RUNNER_ARCH");
  DescribeEvent(*scope.contexts.Find("github"), launch);
  return launch;
}

absl::StatusOr<Checkout> Trial::CheckoutOf(const expr::Object& inputs, const expr::Scope& scope) {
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

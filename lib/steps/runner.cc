#include "lib/steps/runner.h"

#include <algorithm>
#include <array>
#include <functional>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/functional/function_ref.h"
#include "absl/status/statusor.h"
#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/strip.h"
#include "lib/base/containers.h"
#include "lib/base/file_tree.h"
#include "lib/base/path.h"
#include "lib/base/source.h"
#include "lib/base/unicode.h"
#include "lib/base/wording.h"
#include "lib/expr/coerce.h"
#include "lib/expr/condition.h"
#include "lib/expr/describe.h"
#include "lib/expr/evaluate.h"
#include "lib/expr/index.h"
#include "lib/expr/syntax.h"
#include "lib/expr/unknown.h"
#include "lib/expr/value.h"
#include "lib/plan/events.h"
#include "lib/plan/reason.h"
#include "lib/steps/at_run_time.h"
#include "lib/steps/job_at_work.h"
#include "lib/steps/known_action.h"
#include "lib/steps/script.h"
#include "lib/steps/script_syntax.h"
#include "lib/steps/stock_actions.h"
#include "lib/steps/trial.h"
#include "lib/workflow/local_action.h"
#include "lib/workflow/template.h"
#include "lib/workflow/workflow.h"
#include "re2/re2.h"

namespace muster::steps {
namespace {

using expr::Condition;
using expr::Value;
using workflow::Binding;
using workflow::Step;
using workflow::Template;

constexpr int kMostSteps = 1000;
constexpr int kDeepestAction = 9;

// To a shell those are two variables, and to an expression one.
bool HasInAnotherCase(const expr::Object& values, std::string_view name) {
  const expr::Object::Member* found = FindFolded(values.members, name);
  return found != nullptr && found->name != name;
}

// So it is for a pull request that has just been opened, unless pushing its branch started a run.
bool IsFirstRun(const workflow::Workflow& workflow, const Value& github) {
  const Value action = expr::Index(*github.Find("event"), Value::String("action"));
  const Value branch = expr::Index(github, Value::String("head_ref"));
  if (expr::Display(action) != "opened" || !branch.is_string() || branch.string().empty())
    return false;
  if (workflow.On(plan::kWorkflowCall) != nullptr) return false;
  const workflow::Trigger* push = workflow.On(plan::kPush);
  return push == nullptr || !push->TakesBranch(branch.string());
}

// Whether a script that can be read leaves the workspace as it is.
bool ChangesNoFile(const ScriptEffect& effect, const Step& step) {
  static const LazyRE2 kToRunner = {R"(>>? *"?\$\{?GITHUB_(OUTPUT|ENV|STEP_SUMMARY)|>&2)"};
  static const LazyRE2 kWrites = {R"(>|GITHUB_PATH|\b(git|mkdir|sort|uniq|yq)\b)"};
  std::string text = step.run->Raw();
  RE2::GlobalReplace(&text, *kToRunner, "");
  return effect.env.spoiled.is_false() && !RE2::PartialMatch(text, *kWrites);
}

// Applies what a step wrote, if `ran` holds. `fresh` gives an unknown for all that a program may
// have written.
expr::Object Apply(const Writes& writes, const Condition& ran, absl::FunctionRef<Value()> fresh,
                   expr::Object values) {
  if (const Condition spoiled = ran & writes.spoiled; !spoiled.is_false()) {
    const Value unknown = fresh();
    for (auto& [name, value] : values.members)
      value = expr::Choose(spoiled, expr::Index(unknown, Value::String(name)), value);
    values.rest = unknown;
  }
  for (const auto& [name, value, when] : writes.later) {
    const Value key = Value::String(name);
    const Value written = HasInAnotherCase(values, name) ? expr::Index(fresh(), key) : value;
    values.Set(name, expr::Choose(ran & when, written, expr::Index(Value::Of(values), key)));
  }
  return values;
}

class Runner {
 public:
  Runner(const JobAtWork& at_work, Trial* trial) : at_work_(at_work), trial_(trial) {}

  Reasons Settle(expr::Scope& scope) && {
    thread_local const auto contexts =
        Mapped(std::array{"secrets", "job", "runner"},
               [](const char* name) { return expr::Object::Member{name, ContextAtRunTime(name)}; });
    for (const auto& [name, context] : contexts) scope.contexts.Set(name, context);
    if (trial_ != nullptr) trial_->Prepare(scope);
    env_ = WithBindings(at_work_.job.env, scope, WithBindings(at_work_.workflow.env, scope, {}));
    RunAll(at_work_.job.steps, true, {}, scope);
    return std::move(reasons_);
  }

 private:
  bool IsRunning() const { return trial_ != nullptr && trial_->going(); }

  Value Fresh() { return ContextAtRunTime(absl::StrCat("step ", ++unknowns_), at_); }

  Value Evaluate(const Template& part, const expr::Scope& scope) {
    Location ignored;
    absl::StatusOr<Value> value = workflow::Evaluate(part, scope, ignored);
    return value.ok() ? *std::move(value) : Fresh();
  }

  expr::Object WithBindings(std::span<const Binding> bindings, const expr::Scope& scope,
                            expr::Object values) {
    for (const Binding& binding : bindings) {
      if (binding.name.empty()) return {.rest = Fresh()};
      const Value value =
          HasInAnotherCase(values, binding.name) ? Fresh() : Evaluate(binding.value, scope);
      values.Set(binding.name, expr::Stringify(value).At(binding.value.location));
    }
    return values;
  }

  expr::Object Overlaid(expr::Object env, const expr::Object& over) {
    for (const auto& [name, value] : over.members)
      env.Set(name, HasInAnotherCase(env, name) ? expr::Stringify(Fresh()) : value);
    return over.rest ? over : env;
  }

  // `outer` is the `env` of the steps that use the action which these steps are part of.
  void RunAll(std::span<const Step> steps, const Condition& reached, const expr::Object& outer,
              expr::Scope& scope) {
    const auto env_now = [&] { return Overlaid(env_, outer); };
    expr::Object done;
    scope.failure = at_work_.may_fail ? expr::Truth(Fresh()) : false;
    scope.success = !scope.failure;
    for (const Step& step : steps) {
      if (depth_ == 0) at_ = step.location;
      if (depth_ == 0 && trial_ != nullptr) trial_->Advance(step);
      scope.contexts.Set("steps", Value::Of(done));
      scope.contexts.Set("env", Value::Of(env_now()));
      const expr::Object own = WithBindings(step.env, scope, outer);
      if (!step.env.empty()) scope.contexts.Set("env", Value::Of(Overlaid(env_, own)));
      const Condition runs =
          step.condition ? expr::Truth(Evaluate(*step.condition, scope)).Settled() : true;
      const Value outputs =
          Value::Of(runs.is_false() ? expr::Object() : RunOne(step, reached, runs, own, scope));
      if (step.id.empty()) continue;
      const bool may_fail = at_work_.may_fail || (step.continues_on_error && !IsRunning());
      const Value outcome = expr::Choose(runs, may_fail ? Fresh() : Value::String("success"),
                                         Value::String("skipped"));
      done.Set(step.id,
               Value::Of(expr::Object{
                   {{"outputs", outputs}, {"outcome", outcome}, {"conclusion", outcome}}}));
    }
    scope.contexts.Set("steps", Value::Of(std::move(done)));
    scope.contexts.Set("env", Value::Of(env_now()));
  }

  // Returns its outputs.
  expr::Object RunOne(const Step& step, const Condition& reached, const Condition& runs,
                      const expr::Object& own_env, const expr::Scope& scope) {
    std::optional<ScriptEffect> effect;
    if (++steps_ <= kMostSteps)
      effect =
          step.run ? Run(step, reached & runs, scope) : Use(step, reached & runs, own_env, scope);
    if (!effect && IsRunning() && !IsCheckout(step.uses) && !CanBeLeftOut(step.uses))
      trial_->End(UsesAnAction(step));
    if (!effect) effect = {{.spoiled = true}, {.spoiled = !LeavesVariablesAlone(step.uses)}};
    if (step.run) scripts_.push_back(&*step.run);
    if (!step.uses.empty() && !env_.rest && !IsRunning()) env_.rest = Fresh();
    const auto fresh = [&] { return Fresh(); };
    env_ = Apply(effect->env, reached & runs, fresh, std::move(env_));
    return Apply(effect->outputs, runs, fresh, {});
  }

  std::optional<ScriptEffect> Run(const Step& step, const Condition& runs,
                                  const expr::Scope& scope) {
    // A script that may stop half way has not written all that it says.
    std::optional<ScriptEffect> read = step.continues_on_error ? std::nullopt : Read(step, scope);
    if (!IsRunning()) return read;
    std::optional<ScriptEffect> ran =
        trial_->Run(step, runs, read && ChangesNoFile(*read, step), scope);
    return ran ? ran : read;
  }

  // Empty for PowerShell, which Windows starts by default.
  std::string ShellOf(const Step& step, const expr::Scope& scope) {
    if (const Template* shell = at_work_.Option(step, &workflow::RunOptions::shell))
      return expr::Display(Evaluate(*shell, scope));
    if (at_work_.may_be_on_windows) return "";
    return at_work_.job.in_container ? "sh" : "bash";
  }

  std::optional<ScriptEffect> Read(const Step& step, const expr::Scope& scope) {
    static const LazyRE2 kShell = {
        R"((ba)?sh( (-[leuxo]+|pipefail|--noprofile|--norc))*( \{0\})?)"};
    static const LazyRE2 kOnlyBash = {R"(\[\[\s|\[\s[^\]]*\s==\s)"};
    const std::string shell = ShellOf(step, scope);
    if (!RE2::FullMatch(shell, *kShell)) return std::nullopt;
    Script script{.name = absl::StrCat("script ", ++unknowns_), .step = at_};
    const expr::Node* whole = step.run->expression.get();
    std::vector<Value> parts = {step.run->constant};
    if (whole != nullptr) {
      parts = Mapped(
          whole->kind == expr::Node::Kind::kText ? std::span(whole->operands) : std::span(whole, 1),
          [&](const expr::Node& it) {
            const absl::StatusOr<Value> value = expr::Evaluate(it, scope);
            return expr::Stringify(value.ok() ? *value : Fresh());
          });
    }
    for (const Value& part : parts) {
      if (part.is_unknown()) script.pasted.push_back(part);
      script.text += part.is_unknown() ? std::string(1, kPasted) : expr::ToText(part);
    }
    if (std::ranges::count(script.text, kPasted) != std::ssize(script.pasted)) return std::nullopt;
    if (shell.starts_with("sh") && RE2::PartialMatch(script.text, *kOnlyBash)) return std::nullopt;
    return ReadScript(script, [&](const std::string& name) { return Variable(name, scope); });
  }

  Value Variable(const std::string& name, const expr::Scope& scope) {
    if (std::string_view key = name; absl::ConsumePrefix(&key, "GITHUB_") &&
                                     HasWord("ACTOR BASE_REF EVENT_NAME HEAD_REF REF REF_NAME "
                                             "REF_TYPE REPOSITORY REPOSITORY_OWNER SHA",
                                             key))
      return ReadContext(absl::StrCat("github.", absl::AsciiStrToLower(key)), scope);
    const bool from_runner = name.starts_with("GITHUB_") || name.starts_with("RUNNER_");
    const expr::Object::Member* declared =
        FindByName(scope.contexts.Find("env")->object().members, name);
    return declared != nullptr && !from_runner
               ? expr::Stringify(declared->value)
               : AtRunTime(absl::StrCat("variable ", ++unknowns_), at_);
  }

  std::optional<ScriptEffect> Use(const Step& step, const Condition& runs,
                                  const expr::Object& own_env, const expr::Scope& scope) {
    const expr::Object inputs = WithBindings(step.with, scope, {});
    if (inputs.rest && IsRunning()) trial_->End("has inputs that are not known");
    if (inputs.rest) return std::nullopt;
    if (IsCheckout(step.uses)) CheckOut(inputs, runs, scope);
    if (step.uses.starts_with("./")) return UseLocal(step, inputs, runs, own_env, scope);
    if (step.id.empty()) return std::nullopt;
    const Value github = ReadContext("github", scope);
    const std::optional<ActionResult> result = RunKnownAction(
        {step.uses, step.uses_location, inputs, github, at_work_.changed_files,
         [&](const std::string& path) {
           const auto [files, within] = Locate(path);
           return files != nullptr ? at_work_.workspace.Text(*files, within) : nullptr;
         },
         IsFirstRun(at_work_.workflow, github)});
    if (!result) return std::nullopt;
    Append(reasons_, result->reasons);
    return EffectOf(result->outputs);
  }

  static ScriptEffect EffectOf(const expr::Object& outputs) {
    ScriptEffect effect{{.spoiled = outputs.rest.has_value()}};
    for (const auto& [name, value] : outputs.members)
      effect.outputs.later.push_back({name, value, true});
    return effect;
  }

  void CheckOut(const expr::Object& inputs, const Condition& runs, const expr::Scope& scope) {
    if (runs.is_false()) return;
    const FileTree* files = IsRunning() ? trial_->CheckOut(runs, inputs, scope) : nullptr;
    if (files == nullptr && ChecksOutThisChange(inputs, scope)) files = &at_work_.workspace.files();
    checkouts_[ResolveBeside("/", InputText(inputs, "path"))] = files;
  }

  // The tree that a path of the workspace leads into, and the way on from there. No tree if the
  // workspace need not hold that tree's file there.
  std::pair<const FileTree*, std::string> Locate(const std::string& path) const {
    for (const auto& [folder, files] : checkouts_) {
      const std::optional<std::string> found = PathWithin(folder, ResolveBeside("/", path));
      if (!found) continue;
      const auto names_it = [&](const Template* it) {
        return absl::StrContains(it->Raw(), *found);
      };
      return {!found->empty() && std::ranges::any_of(scripts_, names_it) ? nullptr : files, *found};
    }
    return {};
  }

  std::optional<ScriptEffect> UseLocal(const Step& step, const expr::Object& given,
                                       const Condition& runs, const expr::Object& own_env,
                                       expr::Scope scope) {
    const auto [files, folder] = Locate(std::string(absl::StripSuffix(step.uses, "/")));
    const workflow::LocalAction* action =
        files != nullptr ? at_work_.workspace.Action(*files, folder) : nullptr;
    if (action == nullptr || !action->steps || depth_ >= kDeepestAction) return std::nullopt;
    expr::Object inputs = WithBindings(action->defaults, scope, {});
    for (const auto& [name, value] : given.members) inputs.Set(name, value);
    scope.contexts.Set("inputs", Value::Of(std::move(inputs)));
    if (IsRunning()) {
      expr::Object github = scope.contexts.Find("github")->object();
      github.Set("action_path",
                 Value::String(JoinPath(github.Find("workspace")->string(), step.uses)));
      scope.contexts.Set("github", Value::Of(std::move(github)));
    }
    ++depth_;
    RunAll(*action->steps, runs, own_env, scope);
    --depth_;
    return EffectOf(WithBindings(action->outputs, scope, {}));
  }

  const JobAtWork& at_work_;
  Trial* trial_;
  expr::Object env_;
  Location at_;  // The step of the job itself that is at work.
  // By their absolute folders. Null where it is not known what was checked out.
  std::map<std::string, const FileTree*, std::greater<>> checkouts_;
  std::vector<const Template*>
      scripts_;  // Those so far, which may have rewritten a file that they name.
  Reasons reasons_;
  int steps_ = 0;
  int depth_ = 0;
  int unknowns_ = 0;
};

}  // namespace

Reasons SettleSteps(const JobAtWork& at_work, expr::Scope& scope, Trial* trial) {
  return Runner(at_work, trial).Settle(scope);
}

}  // namespace muster::steps

#include "lib/steps/runner.h"

#include <algorithm>
#include <cstddef>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/strip.h"
#include "lib/base/containers.h"
#include "lib/base/path.h"
#include "lib/base/source.h"
#include "lib/base/unicode.h"
#include "lib/base/wording.h"
#include "lib/expr/coerce.h"
#include "lib/expr/condition.h"
#include "lib/expr/describe.h"
#include "lib/expr/evaluate.h"
#include "lib/expr/index.h"
#include "lib/expr/parser.h"
#include "lib/expr/syntax.h"
#include "lib/expr/unknown.h"
#include "lib/expr/value.h"
#include "lib/plan/reason.h"
#include "lib/steps/at_run_time.h"
#include "lib/steps/known_action.h"
#include "lib/steps/script.h"
#include "lib/steps/script_syntax.h"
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

// Reading a context through an expression lets the scope's witness see it.
Value ReadContext(const std::string& path, const expr::Scope& scope) {
  thread_local std::map<std::string, expr::Node> nodes;
  const auto [entry, is_new] = nodes.try_emplace(path);
  if (is_new)
    entry->second = std::get<expr::Node>(
        expr::Parse(path, {.contexts = {"github"}}, [](size_t) { return Location(); }));
  return expr::Evaluate(entry->second, scope).value();
}

// Those that set no variable of the workflow's own.
bool LeavesVariablesAlone(std::string_view uses) {
  static const LazyRE2 kQuiet = {
      R"((actions/(checkout|cache(/\w+)?|setup-\w+|(up|down)load-artifact)|step-security/harden-runner|astral-sh/setup-uv|pnpm/action-setup|dorny/paths-filter|tj-actions/changed-files)@.*)"};
  return RE2::FullMatch(uses, *kQuiet);
}

// To a shell those are two variables, and to an expression one.
bool HasInAnotherCase(const expr::Object& values, std::string_view name) {
  const expr::Object::Member* found = FindFolded(values.members, name);
  return found != nullptr && found->name != name;
}

// Applies what a step wrote, if `ran` holds. `unknown` stands for all that a program may have
// written.
expr::Object Apply(const Writes& writes, const Condition& ran, const Value& unknown,
                   expr::Object values) {
  if (const Condition spoiled = ran & writes.spoiled; !spoiled.is_false()) {
    for (auto& [name, value] : values.members)
      value = expr::Choose(spoiled, expr::Index(unknown, Value::String(name)), value);
    values.rest = unknown;
  }
  for (const auto& [name, value, when] : writes.later) {
    const Value key = Value::String(name);
    const Value written = HasInAnotherCase(values, name) ? expr::Index(unknown, key) : value;
    values.Set(name, expr::Choose(ran & when, written, expr::Index(Value::Of(values), key)));
  }
  return values;
}

class Runner {
 public:
  explicit Runner(const JobAtWork& at_work) : at_work_(at_work) {}

  std::vector<std::pair<std::string, plan::Reason>> Settle(expr::Scope& scope) && {
    for (const char* name : {"secrets", "job", "runner"})
      scope.contexts.Set(name, ContextAtRunTime(name));
    env_ = WithBindings(at_work_.job.env, scope, WithBindings(at_work_.workflow.env, scope, {}));
    RunAll(at_work_.job.steps, true, {}, scope);
    return std::move(reasons_);
  }

 private:
  Value Fresh() { return ContextAtRunTime(absl::StrCat("step ", ++unknowns_)); }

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

  // `outer` is the `env` of the steps that use the action which these steps are part of.
  void RunAll(std::span<const Step> steps, const Condition& reached, const expr::Object& outer,
              expr::Scope& scope) {
    const auto env_now = [&] {
      expr::Object env = env_;
      for (const auto& [name, value] : outer.members) env.Set(name, value);
      return outer.rest ? outer : env;
    };
    expr::Object done;
    scope.failure = at_work_.may_fail ? expr::Truth(Fresh()) : false;
    scope.success = !scope.failure;
    for (const Step& step : steps) {
      scope.contexts.Set("steps", Value::Of(done));
      scope.contexts.Set("env", Value::Of(env_now()));
      const expr::Object own = WithBindings(step.env, scope, outer);
      scope.contexts.Set("env", Value::Of(WithBindings(step.env, scope, env_now())));
      const Condition runs =
          step.condition ? expr::Truth(Evaluate(*step.condition, scope)).Settled() : true;
      const Value outputs =
          Value::Of(runs.is_false() ? expr::Object() : RunOne(step, reached, runs, own, scope));
      const bool may_fail = at_work_.may_fail || step.continues_on_error;
      const Value outcome = expr::Choose(runs, may_fail ? Fresh() : Value::String("success"),
                                         Value::String("skipped"));
      if (!step.id.empty())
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
      effect = step.run ? Read(step, scope) : Use(step, reached & runs, own_env, scope);
    if (!effect) effect = {{.spoiled = true}, {.spoiled = !LeavesVariablesAlone(step.uses)}};
    // A script that may stop half way has not written all that it says.
    if (step.run && step.continues_on_error) effect = {{.spoiled = true}, {.spoiled = true}};
    if (step.run) scripts_ += step.run->Raw();
    if (!step.uses.empty() && !env_.rest) env_.rest = Fresh();
    env_ = Apply(effect->env, reached & runs, Fresh(), std::move(env_));
    return Apply(effect->outputs, runs, Fresh(), {});
  }

  // Empty for PowerShell, which Windows starts by default.
  std::string ShellOf(const Step& step, const expr::Scope& scope) {
    for (const workflow::RunOptions* options :
         {&step.options, &at_work_.job.defaults, &at_work_.workflow.defaults}) {
      if (options->shell) return expr::Display(Evaluate(*options->shell, scope));
    }
    if (at_work_.may_be_on_windows) return "";
    return at_work_.job.in_container ? "sh" : "bash";
  }

  std::optional<ScriptEffect> Read(const Step& step, const expr::Scope& scope) {
    static const LazyRE2 kShell = {
        R"((ba)?sh( (-[leuxo]+|pipefail|--noprofile|--norc))*( \{0\})?)"};
    static const LazyRE2 kOnlyBash = {R"(\[\[\s|\[\s[^\]]*\s==\s)"};
    const std::string shell = ShellOf(step, scope);
    if (!RE2::FullMatch(shell, *kShell)) return std::nullopt;
    Script script{.name = absl::StrCat("script ", ++unknowns_)};
    const expr::Node* whole = step.run->expression.get();
    std::vector<Value> parts = {step.run->constant};
    if (whole != nullptr) {
      parts = Mapped(
          whole->kind == expr::Node::Kind::kText ? std::span(whole->operands) : std::span(whole, 1),
          [&](const expr::Node& it) {
            return expr::Stringify(expr::Evaluate(it, scope).value_or(Fresh()));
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
    return declared != nullptr && !from_runner ? expr::Stringify(declared->value)
                                               : AtRunTime(absl::StrCat("variable ", ++unknowns_));
  }

  std::optional<ScriptEffect> Use(const Step& step, const Condition& runs,
                                  const expr::Object& own_env, const expr::Scope& scope) {
    const expr::Object inputs = WithBindings(step.with, scope, {});
    if (inputs.rest) return std::nullopt;
    if (step.uses.starts_with("actions/checkout@")) CheckOut(step, inputs, runs);
    if (step.uses.starts_with("./")) return UseLocal(step, inputs, runs, own_env, scope);
    if (step.id.empty()) return std::nullopt;
    const Value github = ReadContext("github", scope);
    const std::optional<ActionResult> result =
        RunKnownAction({step.uses, step.uses_location, inputs, github, at_work_.changed_files,
                        [&](const std::string& path) {
                          const std::optional<std::string> found = InRepository(path);
                          return found ? at_work_.workspace.Text(*found) : nullptr;
                        }});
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

  void CheckOut(const Step& step, const expr::Object& inputs, const Condition& runs) {
    static const LazyRE2 kThisChange = {
        R"(github\.(sha|ref|ref_name|head_ref|repository|event\.pull_request\.head)\b)"};
    static const LazyRE2 kAnother = {R"(\.base|\}\}\S)"};
    const auto is_ours = [&](const char* key) {
      const Binding* given = FindFolded(step.with, key);
      return given == nullptr || expr::Display(*inputs.Find(key)).empty() ||
             (RE2::PartialMatch(given->value.Raw(), *kThisChange) &&
              !RE2::PartialMatch(given->value.Raw(), *kAnother));
    };
    const std::string folder =
        inputs.Find("path") == nullptr ? "" : expr::Display(*inputs.Find("path"));
    if (is_ours("repository") && is_ours("ref") && !runs.is_false()) {
      checkout_ = folder;
    } else if (checkout_ == folder) {
      checkout_.reset();
    }
  }

  // Nothing if the workspace need not hold the repository's file there.
  std::optional<std::string> InRepository(const std::string& path) const {
    if (!checkout_) return std::nullopt;
    const std::optional<std::string> found =
        PathWithin(ResolveBeside("/", *checkout_), ResolveBeside("/", path));
    return found && !found->empty() && absl::StrContains(scripts_, *found) ? std::nullopt : found;
  }

  std::optional<ScriptEffect> UseLocal(const Step& step, const expr::Object& given,
                                       const Condition& runs, const expr::Object& own_env,
                                       expr::Scope scope) {
    const std::optional<std::string> folder =
        InRepository(std::string(absl::StripSuffix(step.uses, "/")));
    const workflow::LocalAction* action = folder ? at_work_.workspace.Action(*folder) : nullptr;
    if (action == nullptr || !action->steps || depth_ >= kDeepestAction) return std::nullopt;
    expr::Object inputs = WithBindings(action->defaults, scope, {});
    for (const auto& [name, value] : given.members) inputs.Set(name, value);
    scope.contexts.Set("inputs", Value::Of(std::move(inputs)));
    ++depth_;
    RunAll(*action->steps, runs, own_env, scope);
    --depth_;
    return EffectOf(WithBindings(action->outputs, scope, {}));
  }

  const JobAtWork& at_work_;
  expr::Object env_;
  std::optional<std::string> checkout_;  // The folder that holds the repository.
  std::string scripts_;  // Those so far, which may have rewritten a file that they name.
  std::vector<std::pair<std::string, plan::Reason>> reasons_;
  int steps_ = 0;
  int depth_ = 0;
  int unknowns_ = 0;
};

}  // namespace

std::vector<std::pair<std::string, plan::Reason>> SettleSteps(const JobAtWork& at_work,
                                                              expr::Scope& scope) {
  return Runner(at_work).Settle(scope);
}

}  // namespace muster::steps

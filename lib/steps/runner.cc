#include "lib/steps/runner.h"

#include <algorithm>
#include <array>
#include <cstddef>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <set>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/container/flat_hash_set.h"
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
#include "lib/expr/describe.h"
#include "lib/expr/evaluate.h"
#include "lib/expr/functions.h"
#include "lib/expr/syntax.h"
#include "lib/expr/unknown.h"
#include "lib/expr/value.h"
#include "lib/plan/definition.h"
#include "lib/plan/scenario.h"
#include "lib/steps/actions.h"
#include "lib/steps/facts.h"
#include "lib/steps/masks.h"
#include "lib/steps/referenced_files.h"
#include "lib/steps/sandbox_run.h"
#include "lib/steps/script.h"
#include "lib/steps/script_syntax.h"
#include "lib/steps/workspace.h"
#include "lib/workflow/read_steps.h"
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

// Whether this is a newly opened pull request, and pushing its branch started no run before.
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
bool ChangesNoFile(const ScriptEffect& effect, const StepFacts& facts) {
  return effect.env.spoiled.is_false() && facts.is_understood && facts.files_written.empty() &&
         std::ranges::none_of(facts.commands, [](const StepFacts::Invocation& it) {
           return HasWord("git mkdir sort uniq yq", it.words[0].text);
         });
}

// Whether a step that cannot be read seems to mask a value.
bool MayMask(const Step& step) {
  const auto masks = [](const Template& it) { return MentionsMasking(it.Raw()); };
  return (step.run && masks(*step.run)) || std::ranges::any_of(step.with, masks, &Binding::value);
}

class Runner {
 public:
  Runner(const RunningJob& running, SandboxRun* sandbox_run)
      : running_(running), sandbox_run_(sandbox_run) {}

  EvaluatedSteps EvaluateJob(expr::Scope& scope) && {
    thread_local const auto contexts =
        Mapped(std::array{"secrets", "job", "runner"},
               [](const char* name) { return expr::Object::Member{name, ContextAtRunTime(name)}; });
    for (const auto& [name, context] : contexts) scope.contexts.Set(name, context);
    if (sandbox_run_ != nullptr) sandbox_run_->Prepare(scope);
    env_ =
        WithBindings(running_.job.env, scope, WithBindings(running_.workflow.env, scope, NewEnv()));
    RunAll(running_.job.steps, true, NewEnv(), scope);
    AddMasksOfPrograms(scope);
    return std::move(result_);
  }

 private:
  // What a step leaves to the steps after it, beside its outputs.
  struct Export {
    Writes env;
    std::vector<std::string> path;
    Condition when;
  };

  // What a step in the background holds back until it is waited for.
  struct Held {
    Value result;
    std::vector<Export> exports;
  };

  bool IsRunning() const { return sandbox_run_ != nullptr && sandbox_run_->going(); }

  Value Fresh() { return ContextAtRunTime(absl::StrCat("step ", ++unknowns_), at_); }

  Value Evaluate(const Template& part, const expr::Scope& scope) {
    Location ignored;
    absl::StatusOr<Value> value = workflow::Evaluate(part, scope, ignored);
    return value.ok() ? *std::move(value) : Fresh();
  }

  // The repository's scripts may mask values too. They are looked into only if that can matter.
  void AddMasksOfPrograms(const expr::Scope& scope) {
    const auto is_known = [&](const Binding& output) {
      const Value value = Evaluate(output.value, scope);
      return value.is_unknown() ? expr::AsChoice(value) != nullptr || !InputDigestsOf(value)
                                : !expr::ToText(value).empty();
    };
    if (with_programs_.empty() || std::ranges::none_of(running_.job.outputs, is_known)) return;
    for (const Step* step : with_programs_) {
      const Template* folder = running_.Option(*step, &workflow::RunOptions::working_directory);
      const ReferencedFiles& referenced = running_.workspace.FilesReferencedBy(
          *step, folder == nullptr ? "" : expr::Display(Evaluate(*folder, scope)),
          running_.workflow);
      at_ = step->location;
      if (MentionsMasking(referenced.text)) result_.masks.push_back({Fresh(), true, at_});
    }
  }

  // Returns an empty `env` context, which is case-sensitive if the runner's system is.
  expr::Object NewEnv() const {
    if (running_.system == RunningJob::System::kWindows) return {};
    const bool minds_case = running_.system == RunningJob::System::kUnix;
    return {.in_other_case = std::make_shared<Value>(
                minds_case ? Value() : AtRunTime("the runner's system", {}))};
  }

  void Set(expr::Object& values, const std::string& name, Value value) {
    // Where the system is not known, it may replace names that differ in case alone.
    if (values.in_other_case != nullptr && values.in_other_case->is_unknown()) {
      for (expr::Object::Member& it : values.members) {
        if (it.name != name && EqualsFolded(it.name, name)) it.value = expr::Stringify(Fresh());
      }
    }
    values.Set(name, std::move(value));
  }

  expr::Object WithBindings(std::span<const Binding> bindings, const expr::Scope& scope,
                            expr::Object values) {
    for (const Binding& binding : bindings) {
      if (binding.name.empty()) return {.rest = Fresh(), .in_other_case = values.in_other_case};
      Set(values, binding.name,
          expr::Stringify(Evaluate(binding.value, scope)).At(binding.value.location));
    }
    return values;
  }

  expr::Object Overlaid(expr::Object env, const expr::Object& over) {
    for (const auto& [name, value] : over.members) Set(env, name, value);
    return over.rest ? over : env;
  }

  // Applies what a step wrote, if `ran` holds.
  expr::Object Apply(const Writes& writes, const Condition& ran, expr::Object values) {
    if (const Condition spoiled = ran & writes.spoiled; !spoiled.is_false()) {
      const Value unknown = Fresh();
      for (auto& [name, value] : values.members)
        value = expr::Choose(spoiled, expr::Index(unknown, Value::String(name)), value);
      values.rest = unknown;
    }
    if (writes.later.empty()) return values;
    const Value others = Value::Of(expr::Object{.rest = values.rest});
    absl::flat_hash_set<std::string> names;  // This avoids a search for each new name.
    for (const expr::Object::Member& it : values.members) names.insert(FoldCase(it.name));
    for (const auto& [name, value, when] : writes.later) {
      if ((ran & when).is_false()) continue;
      const Value key = Value::String(name);
      if (names.insert(FoldCase(name)).second) {
        values.members.push_back({name, expr::Choose(ran & when, value, expr::Index(others, key))});
        continue;
      }
      // A sandbox run does not record which of two spellings of a name was written last.
      const bool clashes = IsRunning() && values.in_other_case == nullptr &&
                           FindFolded(values.members, name)->name != name;
      const Value* before = values.Find(name);
      Set(values, name,
          expr::Choose(ran & when, clashes ? expr::Index(Fresh(), key) : value,
                       before != nullptr ? *before : expr::Index(others, key)));
    }
    return values;
  }

  void Publish(const Export& it) {
    env_ = Apply(it.env, it.when, std::move(env_));
    if (held_ != nullptr) {
      held_->push_back(it);
    } else if (sandbox_run_ != nullptr) {
      sandbox_run_->AddToPath(it.path);
    }
  }

  // `outer` is the `env` of the steps that use the action which these steps are part of.
  void RunAll(std::span<const Step> steps, const Condition& reached, const expr::Object& outer,
              expr::Scope& scope) {
    expr::Object done;
    size_t shown = 0;
    std::map<size_t, Held> background;
    const auto release = [&](size_t position) {
      const Held held = std::move(background.extract(position).mapped());
      for (const Export& it : held.exports) Publish(it);
      if (!steps[position].id.empty()) done.Set(steps[position].id, held.result);
    };
    scope.failure = running_.may_fail ? expr::Truth(Fresh()) : false;
    scope.success = !scope.failure;
    for (size_t i = 0; i < steps.size(); ++i) {
      const Step& step = steps[i];
      if (depth_ == 0) job_step_ = &step;
      at_ = job_step_->location;
      if (depth_ == 0 && sandbox_run_ != nullptr) sandbox_run_->Advance(step);
      // Only a step with an id adds to the context.
      if (std::exchange(shown, done.members.size()) != done.members.size() || i == 0)
        scope.contexts.Set("steps", Value::Of(done));
      if (step.background) {
        background[i] = Start(step, reached, outer, scope);
      } else if (Value result = Perform(step, reached, outer, scope); !step.id.empty()) {
        done.Set(step.id, std::move(result));
      }
      std::ranges::for_each(step.awaits, release);
    }
    while (!background.empty()) release(background.begin()->first);
    scope.contexts.Set("steps", Value::Of(std::move(done)));
    scope.contexts.Set("env", Value::Of(Overlaid(env_, outer)));
  }

  Held Start(const Step& step, const Condition& reached, const expr::Object& outer,
             expr::Scope& scope) {
    std::vector<expr::Object::Member> before = env_.members;
    Held held;
    held_ = &held.exports;
    held.result = Perform(step, reached, outer, scope);
    held_ = nullptr;
    env_.members = std::move(before);
    // The steps of a composite action may set their variables before the wait.
    for (const Export& it :
         std::span(held.exports).first(std::max<size_t>(held.exports.size(), 1) - 1))
      env_ = Apply(it.env, it.when & expr::Truth(Fresh()), std::move(env_));
    if (!step.cancelled) return held;
    // It may be stopped at any point.
    for (Export& it : held.exports) {
      for (Writes::Write& write : it.env.later) write.when = write.when & expr::Truth(Fresh());
    }
    held.result = Fresh();
    return held;
  }

  // Returns its entry in the `steps` context.
  Value Perform(const Step& step, const Condition& reached, const expr::Object& outer,
                expr::Scope& scope) {
    scope.contexts.Set("env", Value::Of(Overlaid(env_, outer)));
    const expr::Object own = WithBindings(step.env, scope, outer);
    if (!step.env.empty()) scope.contexts.Set("env", Value::Of(Overlaid(env_, own)));
    Condition runs =
        step.condition ? expr::Truth(Evaluate(*step.condition, scope)).Decided() : true;
    if (IsRunning() && !CanBeLeftOut(step.uses))
      runs = expr::Truth(sandbox_run_->trial().Settle(expr::FromCondition(runs)));
    const size_t masks = result_.masks.size();
    const Value outputs =
        Value::Of(runs.is_false() || step.OnlyWaits() ? expr::Object()
                                                      : RunOne(step, reached, runs, own, scope));
    for (Mask& mask : std::span(result_.masks).subspan(masks)) {
      if (step.cancelled) mask.when = mask.when & expr::Truth(Fresh());
    }
    if (step.id.empty()) return {};
    const bool may_fail = running_.may_fail || (step.continues_on_error && !IsRunning());
    const Value outcome =
        expr::Choose(runs, may_fail ? Fresh() : Value::String("success"), Value::String("skipped"));
    return Value::Of(
        expr::Object{{{"outputs", outputs}, {"outcome", outcome}, {"conclusion", outcome}}});
  }

  // Returns its outputs.
  expr::Object RunOne(const Step& step, const Condition& reached, const Condition& runs,
                      const expr::Object& own_env, const expr::Scope& scope) {
    std::optional<ScriptEffect> effect;
    if (++steps_ <= kMostSteps)
      effect =
          step.run ? Run(step, reached & runs, scope) : Use(step, reached & runs, own_env, scope);
    if (!effect && IsRunning() && RoleOf(step.uses) != Role::kCheckout && !CanBeLeftOut(step.uses))
      sandbox_run_->End(UsesAnAction(step));
    if (!effect) {
      effect = {{.spoiled = true}, {.spoiled = !LeavesVariablesAlone(step.uses)}};
      if (MayMask(step)) effect->masks.push_back({Fresh(), true, at_});
    }
    if (!effect->outputs.spoiled.is_false() && effect->masks.empty() &&
        (step.run || workflow::LocalActionFolder(step.uses)))
      with_programs_.insert(job_step_);
    if (step.run) scripts_.push_back(&*step.run);
    if (!step.uses.empty() && !env_.rest && !IsRunning()) env_.rest = Fresh();
    for (const Mask& mask : effect->masks)
      result_.masks.push_back({mask.value, reached & runs & mask.when, at_});
    Publish({std::move(effect->env), std::move(effect->path), reached & runs});
    return Apply(effect->outputs, runs, {});
  }

  std::optional<ScriptEffect> Run(const Step& step, const Condition& runs,
                                  const expr::Scope& scope) {
    // A script that may stop half way has not written all that it says.
    std::optional<ScriptEffect> read = step.continues_on_error ? std::nullopt : Read(step, scope);
    if (!IsRunning()) return read;
    std::optional<ScriptEffect> ran = sandbox_run_->Run(
        step, runs, read && ChangesNoFile(*read, AnalyzeStep(step, &scope)), scope);
    return ran ? ran : read;
  }

  // Returns "" for PowerShell, which is the default on Windows.
  std::string ShellOf(const Step& step, const expr::Scope& scope) {
    if (const Template* shell = running_.Option(step, &workflow::RunOptions::shell))
      return expr::Display(Evaluate(*shell, scope));
    if (running_.may_be_on_windows) return "";
    return running_.job.in_container ? "sh" : "bash";
  }

  std::optional<ScriptEffect> Read(const Step& step, const expr::Scope& scope) {
    static const LazyRE2 kShell = {
        R"((ba)?sh( (-[leuxo]+|pipefail|--noprofile|--norc))*( \{0\})?)"};
    static const LazyRE2 kStopsOnError = {R"(^\w+$| -\w*e)"};
    static const LazyRE2 kTraces = {R"( -\w*x)"};
    const std::string shell = ShellOf(step, scope);
    if (!RE2::FullMatch(shell, *kShell)) return std::nullopt;
    Script script{.name = absl::StrCat("script ", ++unknowns_),
                  .step = at_,
                  .in_bash = shell.starts_with("bash"),
                  .stops_on_error = RE2::PartialMatch(shell, *kStopsOnError),
                  .traces = RE2::PartialMatch(shell, *kTraces)};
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
    if (inputs.rest && IsRunning()) sandbox_run_->End("has inputs that are not known");
    if (inputs.rest) return std::nullopt;
    if (RoleOf(step.uses) == Role::kCheckout) CheckOut(inputs, runs, scope);
    if (const std::optional<ActionPlace> place = PlaceOf(step))
      return UseComposite(step, *place, inputs, runs, own_env, scope);
    if (step.id.empty()) return std::nullopt;
    const Value github = ReadContext("github", scope);
    const std::optional<ActionResult> result = RunKnownAction(
        {step.uses, step.uses_location, inputs, github, running_.changed_files,
         [&](const std::string& path) {
           const auto [files, within] = Locate(path);
           return files != nullptr ? running_.workspace.Text(*files, within) : nullptr;
         },
         IsFirstRun(running_.workflow, github)});
    if (!result) return std::nullopt;
    Append(result_.reasons, result->reasons);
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
    const FileTree* files = IsRunning() ? sandbox_run_->CheckOut(runs, inputs, scope) : nullptr;
    if (files == nullptr && ChecksOutThisChange(inputs, scope)) files = &running_.workspace.files();
    checkouts_[ResolveBeside("/", InputText(inputs, "path"))] = files;
  }

  // Returns the checkout that a workspace path leads into, and the path within it. The tree is null
  // if the workspace may hold something else there.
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

  // Returns nullopt for an action of another repository that is not to be run.
  std::optional<ActionPlace> PlaceOf(const Step& step) const {
    const std::optional<std::string> path = workflow::LocalActionFolder(step.uses);
    if (workflow::IsSelfReference(step.uses))
      return ActionPlace{home_.repository, home_.ref, *path, home_.files};
    if (path) {
      const auto [files, folder] = Locate(*path);
      return ActionPlace{.folder = folder, .files = files};
    }
    if (!IsRunning()) return std::nullopt;
    const ActionPlace remote = FindRemoteAction(step, sandbox_run_->trial().machine);
    return remote.files != nullptr ? std::optional(remote) : std::nullopt;
  }

  std::optional<ScriptEffect> UseComposite(const Step& step, const ActionPlace& place,
                                           const expr::Object& given, const Condition& runs,
                                           const expr::Object& own_env, expr::Scope scope) {
    const bool in_workspace = step.uses.starts_with('.');
    const workflow::LocalAction* action =
        place.files != nullptr ? running_.workspace.Action(*place.files, place.folder) : nullptr;
    if (action == nullptr || !action->steps || depth_ >= kDeepestAction) return std::nullopt;
    expr::Object inputs = WithBindings(action->defaults, scope, {});
    for (const auto& [name, value] : given.members) inputs.Set(name, value);
    scope.contexts.Set("inputs", Value::Of(std::move(inputs)));
    if (IsRunning()) {
      expr::Object github = scope.contexts.Find("github")->object();
      // The repository is copied only for an action that says that it needs it.
      Value action_path = AtRunTime("github.action_path", {});
      if (in_workspace)
        action_path =
            Value::String(JoinPath(github.Find("workspace")->string(),
                                   JoinPath(".", *workflow::LocalActionFolder(step.uses))));
      if (!in_workspace && action->names_its_path) action_path = sandbox_run_->Download(place);
      github.Set("action_path", action_path);
      scope.contexts.Set("github", Value::Of(std::move(github)));
    }
    const ActionPlace outer = home_;
    if (!in_workspace) home_ = place;
    ++depth_;
    RunAll(*action->steps, runs, own_env, scope);
    --depth_;
    home_ = outer;
    return EffectOf(WithBindings(action->outputs, scope, {}));
  }

  const RunningJob& running_;
  SandboxRun* sandbox_run_;
  // The repository that `$/` refers to.
  ActionPlace home_{running_.workflow.home.repository, running_.workflow.home.ref, "",
                    running_.OwnRepository()};
  expr::Object env_;
  const Step* job_step_ = nullptr;       // The current step of the job itself.
  Location at_;                          // The location of that step.
  std::set<const Step*> with_programs_;  // The job's steps that start a program.
  // The keys are absolute folders. A tree is null if it is not known what was checked out.
  std::map<std::string, const FileTree*, std::greater<>> checkouts_;
  std::vector<const Template*> scripts_;  // Earlier scripts, which may rewrite files they name.
  EvaluatedSteps result_;
  std::vector<Export>* held_ = nullptr;  // Set during a step in the background.
  int steps_ = 0;
  int depth_ = 0;
  int unknowns_ = 0;
};

}  // namespace

EvaluatedSteps EvaluateSteps(const RunningJob& running, expr::Scope& scope,
                             SandboxRun* sandbox_run) {
  return Runner(running, sandbox_run).EvaluateJob(scope);
}

}  // namespace muster::steps

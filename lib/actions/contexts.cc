#include "lib/actions/contexts.h"

#include <algorithm>
#include <array>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/base/no_destructor.h"
#include "absl/status/statusor.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "absl/strings/strip.h"
#include "lib/actions/inputs.h"
#include "lib/actions/workflow.h"
#include "lib/base/containers.h"
#include "lib/expr/coerce.h"
#include "lib/expr/index.h"
#include "lib/expr/json.h"
#include "lib/expr/unknown.h"
#include "lib/expr/value.h"
#include "lib/plan/events.h"
#include "lib/plan/scenario.h"

namespace muster::actions {
namespace {

using expr::Value;
using Type = expr::Unknown::Type;

constexpr std::string_view kContextHint = "--context {}=VALUE";

// A tree of known values within a context of which the rest is unknown.
class Draft {
 public:
  void Set(std::string_view path, Value value) {
    if (path.empty()) {
      value_ = std::move(value);
      children_.clear();
      return;
    }
    const std::pair<std::string_view, std::string_view> split =
        absl::StrSplit(path, absl::MaxSplits('.', 1));
    if (value_ && value_->is_object()) {
      for (const auto& [key, member] : value_->object().members) Child(key).value_ = member;
      closed_ = !value_->object().rest;
    }
    value_.reset();
    Child(split.first).Set(split.second, std::move(value));
  }

  void SetText(std::string_view path, std::string_view text) { Set(path, Value::String(text)); }

  // Adds a null member, which must be new.
  void AddNull(std::string_view parent, std::string_view key) {
    Child(parent).children_.push_back(Draft(key, Value()));
  }

  Value Build(const std::string& path, Type property_type) const {
    if (value_) return *value_;
    expr::Object object;
    object.members.reserve(children_.size());
    for (const Draft& child : children_) {
      object.members.push_back(
          {child.name_, child.value_
                            ? *child.value_
                            : child.Build(absl::StrCat(path, ".", child.name_), property_type)});
    }
    if (!closed_)
      object.rest = expr::NewUnknownContext({path, std::string(kContextHint)}, property_type);
    return Value::Of(std::move(object));
  }

  Draft() = default;

 private:
  Draft(std::string_view name, std::optional<Value> value)
      : name_(name), value_(std::move(value)) {}

  Draft& Child(std::string_view name) {
    const auto found = std::ranges::find_if(
        children_, [&](const Draft& child) { return absl::EqualsIgnoreCase(child.name_, name); });
    return found != children_.end() ? *found : children_.emplace_back(Draft(name, std::nullopt));
  }

  std::string name_;
  std::optional<Value> value_;
  std::vector<Draft> children_;
  bool closed_ = false;
};

Value Unsaid(std::string_view path, std::string_view hint = kContextHint, std::string prefix = "") {
  return expr::NewUnknownText({absl::StrCat("github.", path), std::string(hint)},
                              std::move(prefix));
}

const std::vector<std::string>& AllPayloadKeys() {
  static const absl::NoDestructor<std::vector<std::string>> keys([] {
    std::vector<std::string> all;
    for (const plan::Event& event : plan::Events()) {
      for (const std::string& key : event.payload_keys) AppendUnique(all, key);
    }
    return all;
  }());
  return *keys;
}

class GithubBuilder {
 public:
  GithubBuilder(const Trigger& trigger, const plan::Scenario& scenario,
                const Repository& repository)
      : trigger_(trigger), scenario_(scenario), repository_(repository), event_(scenario.event) {}

  Draft Build(const Workflow& workflow, const Value& inputs) && {
    // Whoever calls a workflow lends it their event.
    const bool called = event_ == plan::kWorkflowCall;
    if (!called) github_.SetText("event_name", event_);
    github_.Set("sha", sha_);
    SetRef();
    SetRepository();
    for (const std::string_view key : {"run_id", "run_number", "run_attempt", "actor"})
      github_.Set(key, Unsaid(key));
    if (called) return std::move(github_);
    github_.SetText("workflow", workflow.name.empty() ? workflow.path : workflow.name);
    SetAction();
    SetPullRequest();
    SetPayload(inputs);
    return std::move(github_);
  }

 private:
  bool IsAboutPullRequest() const {
    return Contains(plan::FindEvent(event_)->payload_keys, "pull_request");
  }
  std::string Base() const { return scenario_.base.value_or(repository_.default_branch); }

  // In an open scenario, or for an event that can come from any ref, only how it starts.
  std::pair<std::string, bool> RefAndWhetherComplete() const {
    if (scenario_.open || scenario_.ref) return {scenario_.ref.value_or(""), !scenario_.open};
    if (event_ == plan::kPullRequestTarget) return {plan::FullRef(Base()), true};
    if (IsAboutPullRequest()) return {"refs/pull/1/merge", true};
    if (event_ == plan::kMergeGroup)
      return {plan::FullRef(absl::StrCat("gh-readonly-queue/", Base(), "/pr-1")), true};
    if (event_ == "release") return {std::string(plan::kTagPrefix), false};
    if (event_ == "create" || event_.starts_with("deployment") || event_ == plan::kWorkflowCall)
      return {"", false};
    return {plan::FullRef(repository_.default_branch), true};
  }

  void SetRef() {
    const auto [ref, complete] = RefAndWhetherComplete();
    ref_ = complete ? Value::String(ref) : Unsaid("ref", "--ref REF", ref);
    github_.Set("ref", ref_);
    const std::vector<std::string_view> parts = absl::StrSplit(ref, absl::MaxSplits('/', 2));
    github_.Set("ref_name",
                complete ? Value::String(parts.back()) : Unsaid("ref_name", "--ref REF"));
    github_.Set("ref_type",
                ref.empty() ? Unsaid("ref_type", "--ref REF")
                            : Value::String(ref.starts_with(plan::kTagPrefix) ? "tag" : "branch"));
  }

  void SetRepository() {
    constexpr std::string_view kHint = "--repository OWNER/NAME";
    const std::optional<std::string>& name = repository_.name;
    full_name_ = name ? Value::String(*name) : Unsaid("repository", kHint);
    const Value owner =
        name ? Value::String(name->substr(0, name->find('/'))) : Unsaid("repository_owner", kHint);
    github_.Set("repository", full_name_);
    github_.Set("repository_owner", owner);
    github_.Set("event.repository.full_name", full_name_);
    github_.Set("event.repository.owner.login", owner);
    if (name) github_.SetText("event.repository.name", name->substr(name->find('/') + 1));
    github_.SetText("event.repository.default_branch", repository_.default_branch);
  }

  void SetAction() {
    const std::vector<std::string> types = ActivityTypes(trigger_);
    const std::vector<std::string>& possible = plan::FindEvent(event_)->activity_types;
    Value action = Unsaid("event.action", "--type TYPE");
    if (scenario_.activity_type) {
      action = Value::String(*scenario_.activity_type);
    } else if (possible.empty() && event_ != "repository_dispatch") {
      action = Value();
    } else if (possible.size() == 1) {
      action = Value::String(possible[0]);
    } else if (!scenario_.open && plan::IsPullRequest(event_)) {
      // An ordinary update of the pull request, of whichever kind this workflow listens to.
      const std::vector<std::string> usual = ActivityTypes({.name = event_});
      const auto heard = std::ranges::find_first_of(usual, types);
      action = Value::String(heard == usual.end() ? usual.front() : *heard);
    } else if (!scenario_.open && types.size() == 1) {
      action = Value::String(types[0]);
    }
    github_.Set("event.action", action);
  }

  void SetPullRequest() {
    const Value base = scenario_.open ? Unsaid("base_ref", "--base BRANCH") : Value::String(Base());
    const Value head = Unsaid("head_ref");
    github_.Set("base_ref", plan::IsPullRequest(event_) ? base : Value::String(""));
    github_.Set("head_ref", plan::IsPullRequest(event_) ? head : Value::String(""));
    if (event_ == plan::kMergeGroup) {
      github_.Set("event.merge_group.base_ref",
                  expr::Concatenate(std::array{Value::String(plan::kBranchPrefix), base}));
    }
    if (!IsAboutPullRequest()) return;
    const Value number = Unsaid("event.pull_request.number");
    github_.Set("event.pull_request.number", number);
    if (plan::IsPullRequest(event_)) github_.Set("event.number", number);
    github_.Set("event.pull_request.head.ref", head);
    github_.Set("event.pull_request.head.sha", Unsaid("event.pull_request.head.sha"));
    github_.Set("event.pull_request.base.ref", base);
    github_.Set("event.pull_request.base.repo.full_name", full_name_);
    if (scenario_.open) return;
    github_.Set("event.pull_request.head.repo.full_name", full_name_);
    github_.Set("event.pull_request.head.repo.fork", Value::Boolean(false));
    github_.Set("event.pull_request.draft", Value::Boolean(false));
    if (scenario_.activity_type != "closed") {
      github_.Set("event.pull_request.merged", Value::Boolean(false));
      github_.SetText("event.pull_request.state", "open");
    }
    const auto label = [](const std::string& name) {
      return Value::Of(expr::Object{{{"name", Value::String(name)}}});
    };
    if (scenario_.activity_type != "labeled" || !scenario_.labels.empty())
      github_.Set("event.pull_request.labels",
                  Value::Of(expr::Array{Mapped(scenario_.labels, label)}));
    if (!scenario_.activity_type.value_or("").ends_with("labeled")) {
      github_.Set("event.label", Value());
    } else if (!scenario_.labels.empty()) {
      github_.Set("event.label", label(scenario_.labels.back()));
    }
  }

  void SetPayload(const Value& inputs) {
    if (event_ == plan::kPush || event_ == plan::kWorkflowDispatch) github_.Set("event.ref", ref_);
    if (event_ == plan::kPush) github_.Set("event.after", sha_);
    if (event_ == plan::kPush && !scenario_.open)
      github_.Set("event.deleted", Value::Boolean(false));
    if (event_ == plan::kSchedule) {
      const std::optional<std::string> cron = trigger_.schedules.size() == 1 && !scenario_.cron
                                                  ? trigger_.schedules[0].cron.text()
                                                  : scenario_.cron;
      github_.Set("event.schedule",
                  cron ? Value::String(*cron) : Unsaid("event.schedule", "--cron CRON"));
    }
    if (event_ == plan::kWorkflowDispatch) {
      expr::Object as_text = inputs.object();
      for (expr::Object::Member& input : as_text.members)
        input.value = expr::Stringify(input.value);
      github_.Set("event.inputs",
                  as_text.members.empty() ? Value() : Value::Of(std::move(as_text)));
    }
    const std::vector<std::string>& own = plan::FindEvent(event_)->payload_keys;
    for (const std::string& key : AllPayloadKeys()) {
      if (!Contains(own, key) && (key != "label" || !IsAboutPullRequest()))
        github_.AddNull("event", key);
    }
  }

  const Trigger& trigger_;
  const plan::Scenario& scenario_;
  const Repository& repository_;
  const std::string& event_;
  Draft github_;
  Value sha_ = Unsaid("sha");
  Value ref_;
  Value full_name_;
};

// JSON where the text is that, and else a string. A commit's id may look like a number.
Value FromFlag(const std::string& text) {
  const absl::StatusOr<Value> json = expr::ParseJson(text);
  const bool plain = json.ok() && (!json->is_number() || expr::ToText(*json) == text);
  return plain ? *json : Value::String(text);
}

}  // namespace

Contexts MakeContexts(const Workflow& workflow, const Trigger& trigger,
                      const plan::Scenario& scenario, const Repository& repository) {
  const Value inputs = Value::Of(ScenarioInputs(trigger, scenario));
  Draft github = GithubBuilder(trigger, scenario, repository).Build(workflow, inputs);
  Draft vars;
  for (const auto& [path, text] : scenario.context) {
    std::string_view rest = path;
    if (absl::ConsumePrefix(&rest, "vars.")) vars.SetText(rest, text);
    if (absl::ConsumePrefix(&rest, "github."))
      github.Set(rest, rest.starts_with("event") ? FromFlag(text) : Value::String(text));
  }
  return {github.Build("github", Type::kAny), vars.Build("vars", Type::kScalar), inputs};
}

std::vector<std::string> ActivityTypes(const Trigger& trigger) {
  if (trigger.types.empty() && plan::IsPullRequest(trigger.name))
    return {"opened", "synchronize", "reopened"};
  return trigger.types;
}

Value ChangedFiles(const plan::Scenario& scenario) {
  if (!scenario.changed_files)
    return expr::NewUnknown({"changed_files", "--changed FILE or --changed-since REV"});
  return Value::Of(expr::Array{Mapped(*scenario.changed_files, Value::String)});
}

Value ValueAt(Value root, std::string_view path) {
  for (const std::string_view key : absl::StrSplit(path, '.'))
    root = expr::Index(root, Value::String(key));
  return root;
}

}  // namespace muster::actions

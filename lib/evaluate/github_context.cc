#include "lib/evaluate/github_context.h"

#include <array>
#include <initializer_list>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/base/no_destructor.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "absl/strings/strip.h"
#include "lib/base/containers.h"
#include "lib/base/wording.h"
#include "lib/evaluate/contexts.h"
#include "lib/evaluate/pull_request.h"
#include "lib/expr/condition.h"
#include "lib/expr/unknown.h"
#include "lib/expr/value.h"
#include "lib/plan/events.h"
#include "lib/plan/scenario.h"

namespace muster::evaluate {
namespace {

using expr::Object;
using expr::Value;

// Their ref is never a tag.
constexpr std::string_view kEventsOfBranches =
    "issue_comment issues merge_group pull_request_target repository_dispatch schedule "
    "workflow_run";

const std::vector<std::string>& AllPayloadKeys() {
  static const absl::NoDestructor<std::vector<std::string>> keys([] {
    std::vector<std::string> all;
    for (const plan::Event& event : plan::Events()) {
      for (const std::string& key : event.payload_keys) AppendUnique(all, key);
      // People write `github.event.push` or the like, though no payload has such a key.
      AppendUnique(all, event.name);
    }
    return all;
  }());
  return *keys;
}

class Builder {
 public:
  Builder(const plan::Scenario& scenario, const Repository& repository)
      : scenario_(scenario), repository_(repository), event_(scenario.event) {}

  Value Build() && {
    github_.Set("sha", sha_);
    SetRef();
    SetRepository();
    for (const std::string_view key : {"run_id", "run_number", "run_attempt", "actor"})
      github_.Set(key, Unsaid(key));
    // Whoever calls a workflow lends it their event.
    if (event_ != plan::kWorkflowCall) {
      github_.Set("event_name", Value::String(event_));
      SetBranches();
      SetPayload();
    }
    github_.Set("event", Value::Of(std::move(payload_)));
    return Value::Of(std::move(github_));
  }

 private:
  bool IsAboutPullRequest() const {
    return Contains(plan::FindEvent(event_)->payload_keys, "pull_request");
  }
  std::string Base() const { return scenario_.base.value_or(repository_.default_branch); }

  // In an open scenario, or for an event that can come from any ref, only how it starts.
  std::pair<std::string, bool> RefAndWhetherComplete() const {
    if (event_ == plan::kWorkflowRun && !scenario_.open)
      return {plan::FullRef(repository_.default_branch), true};
    if (scenario_.open && !scenario_.ref && HasWord(kEventsOfBranches, event_))
      return {std::string(plan::kBranchPrefix), false};
    if (scenario_.open || scenario_.ref) return {scenario_.ref.value_or(""), !scenario_.open};
    if (event_ == plan::kPullRequestTarget)
      return {plan::FullRef(repository_.default_branch), true};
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

  // Once it is merged, a pull request has its base for a ref.
  void SetRefOfClosed(const expr::Condition& merged) {
    github_.Set("ref", expr::Choose(merged, Value::String(plan::FullRef(Base())), ref_));
    github_.Set("ref_name", expr::Choose(merged, Value::String(Base()), *github_.Find("ref_name")));
  }

  void SetRepository() {
    constexpr std::string_view kHint = "--repository OWNER/NAME";
    const std::optional<std::string>& name = repository_.name;
    const Value full_name = name ? Value::String(*name) : Unsaid("repository", kHint);
    const Value owner =
        name ? Value::String(name->substr(0, name->find('/'))) : Unsaid("repository_owner", kHint);
    github_.Set("repository", full_name);
    github_.Set("repository_owner", owner);
    Object repository = OpenObject("github.event.repository");
    repository.Set("full_name", full_name);
    repository.Set("owner", PayloadPart("repository.owner", {{"login", owner}}));
    if (name) repository.Set("name", Value::String(name->substr(name->find('/') + 1)));
    repository.Set("default_branch", Value::String(repository_.default_branch));
    if (!scenario_.open && IsAboutPullRequest()) repository.Set("fork", Value::Boolean(false));
    payload_.Set("repository", Value::Of(std::move(repository)));
  }

  void SetBranches() {
    const Value base = scenario_.open ? Unsaid("base_ref", "--base BRANCH") : Value::String(Base());
    github_.Set("base_ref", plan::IsPullRequest(event_) ? base : Value::String(""));
    github_.Set("head_ref", Value::String(""));
    if (event_ == plan::kMergeGroup) {
      const Value ref = expr::Concatenate(std::array{Value::String(plan::kBranchPrefix), base});
      payload_.Set("merge_group", PayloadPart("merge_group", {{"base_ref", ref}}));
    }
    if (IsAboutPullRequest()) SetPullRequest(base);
  }

  void SetPullRequest(const Value& base_ref) {
    const PullRequest pull = PullRequestOf(scenario_, *payload_.Find("repository"), base_ref);
    payload_.Set("pull_request", pull.payload);
    if (plan::IsPullRequest(event_)) {
      payload_.Set("number", pull.number);
      github_.Set("head_ref", pull.head_ref);
    }
    if (scenario_.open) return;
    payload_.Set("sender", *pull.author);
    for (const char* key : {"actor", "triggering_actor"})
      github_.Set(key, *pull.author->Find("login"));
    if (event_ == plan::kPullRequest && !scenario_.ref) SetRefOfClosed(expr::Truth(pull.merged));
    if (!scenario_.activity_type.value_or("").ends_with("labeled")) {
      payload_.Set("label", Value());
    } else if (!scenario_.labels.empty()) {
      payload_.Set("label", LabelNamed(scenario_.labels.back()));
    }
  }

  void SetPayload() {
    if (event_ == plan::kPush || event_ == plan::kWorkflowDispatch) payload_.Set("ref", ref_);
    if (event_ == plan::kPush) payload_.Set("after", sha_);
    if (event_ == plan::kWorkflowRun && scenario_.ref) {
      const Value branch = Value::String(absl::StripPrefix(*scenario_.ref, plan::kBranchPrefix));
      payload_.Set("workflow_run", PayloadPart("workflow_run", {{"head_branch", branch}}));
    }
    if (event_ == plan::kPush && !scenario_.open) payload_.Set("deleted", Value::Boolean(false));
    const std::vector<std::string>& own = plan::FindEvent(event_)->payload_keys;
    payload_.members.reserve(payload_.members.size() + AllPayloadKeys().size());
    for (const std::string& key : AllPayloadKeys()) {
      if (!Contains(own, key) && (key != "label" || !IsAboutPullRequest()))
        payload_.members.push_back({key});
    }
  }

  const plan::Scenario& scenario_;
  const Repository& repository_;
  const std::string& event_;
  Object github_ = OpenObject("github");
  Object payload_ = OpenObject("github.event");
  Value sha_ = Unsaid("sha");
  Value ref_;
};

}  // namespace

Value SharedGithubContext(const plan::Scenario& scenario, const Repository& repository) {
  return Builder(scenario, repository).Build();
}

Object OpenObject(std::string path, expr::Unknown::Type property_type) {
  return {.rest =
              expr::NewUnknownContext({std::move(path), std::string(kContextHint)}, property_type)};
}

Value PayloadPart(std::string_view path, std::initializer_list<Object::Member> members) {
  Object object = OpenObject(absl::StrCat("github.event.", path));
  object.members = members;
  return Value::Of(std::move(object));
}

Value Unsaid(std::string_view path, std::string_view hint, std::string prefix) {
  return expr::NewUnknownText({absl::StrCat("github.", path), std::string(hint)},
                              std::move(prefix));
}

}  // namespace muster::evaluate

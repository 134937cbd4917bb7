#include "lib/evaluate/github_context.h"

#include <array>
#include <initializer_list>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/base/no_destructor.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "absl/strings/strip.h"
#include "lib/base/containers.h"
#include "lib/base/wording.h"
#include "lib/evaluate/contexts.h"
#include "lib/expr/source.h"
#include "lib/expr/unknown.h"
#include "lib/expr/value.h"
#include "lib/plan/limits.h"
#include "lib/plan/scenario.h"

namespace muster::evaluate {
namespace {

using expr::Object;
using expr::Value;

// What a scenario says of its pull request. An ordinary one comes from a person, on a branch of the
// repository itself, with a plain title and branch name. An open one leaves all that unknown.
struct PullRequest {
  expr::Value payload;  // `github.event.pull_request`
  expr::Value number;
  expr::Value head_ref;
  expr::Value merged;
  std::optional<expr::Value> author;  // With `login` and `type`.
};

// A label as a payload holds it.
expr::Value LabelNamed(const std::string& name);

// Returns the last value that the user gave for any of `paths`, which all name the same fact.
std::optional<std::string> Given(const plan::Scenario& scenario, std::string_view paths) {
  const auto* given =
      FindLast(scenario.context, [&](const auto& it) { return HasWord(paths, it.first); });
  return given == nullptr ? std::nullopt : std::optional(given->second);
}

Value Merged(const plan::Scenario& scenario) {
  constexpr std::string_view kPath = "github.event.pull_request.merged";
  if (!scenario.open && scenario.activity_type != "closed") return Value::Boolean(false);
  if (const auto given = Given(scenario, kPath)) return Value::Boolean(given == "true");
  const expr::Source source = GithubSource("event.pull_request.merged");
  Value merged = expr::NewUnknown(source, expr::Unknown::Type::kBoolean);
  if (scenario.activity_type || !plan::IsPullRequest(scenario.event)) return merged;
  // A pull request that is being opened, pushed to or reopened is not merged.
  const Value action = UnknownAction(plan::FindEvent(scenario.event)->activity_types);
  expr::Condition is_merged =
      expr::Truth(expr::NewUnknown({"whether it is merged"}, expr::Unknown::Type::kBoolean));
  for (const char* type : {"opened", "synchronize", "reopened"})
    is_merged = is_merged & !expr::Equals(action, Value::String(type));
  return expr::NewAlias(source, expr::FromCondition(is_merged));
}

Value Number() {
  return expr::NewUnknown(GithubSource("event.pull_request.number"),
                          {.type = expr::Unknown::Type::kNumeric, .never_blank = true});
}

bool IsFromFork(const plan::Scenario& scenario) {
  return scenario.from_fork ||
         Given(scenario, "github.event.pull_request.head.repo.fork") == "true";
}

Value HeadRepository(const plan::Scenario& scenario, const Value& repository) {
  if (!IsFromFork(scenario)) {
    return PayloadPart("pull_request.head.repo", {{"full_name", *repository.Find("full_name")},
                                                  {"owner", *repository.Find("owner")},
                                                  {"fork", Value::Boolean(false)}});
  }
  const Value owner =
      PayloadPart("pull_request.head.repo.owner", {{"login", Value::String(plan::kSampleAuthor)}});
  return PayloadPart("pull_request.head.repo", {{"full_name", Value::String(plan::kSampleFork)},
                                                {"owner", owner},
                                                {"fork", Value::Boolean(true)}});
}

void AddOrdinary(const plan::Scenario& scenario, PullRequest& request, Object& pull) {
  const std::string login =
      Given(scenario, "github.actor github.event.pull_request.user.login github.event.sender.login")
          .value_or(std::string(plan::kSampleAuthor));
  const bool bot = login.ends_with("[bot]");
  request.author =
      PayloadPart("pull_request.user",
                  {{"login", Value::String(login)}, {"type", Value::String(bot ? "Bot" : "User")}});
  pull.Set("user", *request.author);
  // A bot's titles and branch names have special forms, so they stay unknown.
  if (!bot) {
    pull.Set("title", Value::String(plan::kSampleTitle));
    pull.Set("body", Value::String(plan::kSampleBody));
    pull.Set("author_association", Value::String(IsFromFork(scenario) ? "CONTRIBUTOR" : "MEMBER"));
    request.head_ref = Value::String(plan::kSampleBranch);
  }
  pull.Set("draft", Value::Boolean(false));
  pull.Set("stack", Value());
  pull.Set("state", Value::String(scenario.activity_type == "closed" ? "closed" : "open"));
  if (scenario.activity_type != "labeled" || !scenario.labels.empty())
    pull.Set("labels", Value::Of(expr::Array{Mapped(scenario.labels, LabelNamed)}));
}

Value LabelNamed(const std::string& name) {
  return Value::Of(Object{{{"name", Value::String(name)}}});
}

PullRequest PullRequestOf(const plan::Scenario& scenario, const Value& repository,
                          const Value& base_ref) {
  PullRequest request{.number = Number(),
                      .head_ref = UnknownRefName(GithubSource("head_ref")),
                      .merged = Merged(scenario)};
  Object pull = OpenObject("github.event.pull_request");
  Object head = OpenObject("github.event.pull_request.head");
  if (!scenario.open) AddOrdinary(scenario, request, pull);
  if (scenario.open)
    pull.Set("draft", expr::NewUnknown(GithubSource("event.pull_request.draft"),
                                       expr::Unknown::Type::kBoolean));
  if (!scenario.open || scenario.from_fork) head.Set("repo", HeadRepository(scenario, repository));
  if (const auto branch = Given(scenario, "github.head_ref github.event.pull_request.head.ref"))
    request.head_ref = Value::String(*branch);
  head.Set("ref", request.head_ref);
  head.Set("sha", UnknownText("event.pull_request.head.sha"));
  pull.Set("head", Value::Of(std::move(head)));
  pull.Set("number", request.number);
  pull.Set("merged", request.merged);
  const Value base = PayloadPart(
      "pull_request.base.repo",
      {{"full_name", *repository.Find("full_name")}, {"owner", *repository.Find("owner")}});
  pull.Set("base", PayloadPart("pull_request.base", {{"ref", base_ref}, {"repo", base}}));
  request.payload = Value::Of(std::move(pull));
  return request;
}

using Kind = expr::Source::Kind;

constexpr std::string_view kRefHint = "--ref REF";
constexpr std::string_view kPullPrefix = "refs/pull/";

// The first entry that a path starts with decides.
Kind KindOfPath(std::string_view path) {
  static constexpr auto kKinds = std::to_array<std::pair<std::string_view, Kind>>({
      {"github.action", Kind::kJob},
      {"github.actor", Kind::kPullRequest},
      {"github.base_ref", Kind::kBase},
      {"github.event.action", Kind::kActivity},
      {"github.event.label", Kind::kPullRequest},
      {"github.event.pull_request.base.repo", Kind::kRepository},
      {"github.event.pull_request.merged", Kind::kActivity},
      {"github.event.pull_request.state", Kind::kActivity},
      {"github.event.pull_request", Kind::kPullRequest},
      {"github.event.repository", Kind::kRepository},
      {"github.event.sender", Kind::kPullRequest},
      {"github.head_ref", Kind::kPullRequest},
      {"github.job", Kind::kJob},
      {"github.ref", Kind::kRef},
      {"github.repository", Kind::kRepository},
      {"github.run_", Kind::kRun},
      {"github.sha", Kind::kCommit},
      {"github.triggering_actor", Kind::kPullRequest},
      {"github.workflow_sha", Kind::kCommit},
      {"github.workflow", Kind::kWorkflow},
      {"github.workspace", Kind::kJob},
  });
  for (const auto& [start, kind] : kKinds) {
    if (absl::StartsWithIgnoreCase(path, start)) return kind;
  }
  return Kind::kEvent;
}

Value Prefixed(std::string_view prefix, const Value& rest) {
  return expr::Concatenate(std::array{Value::String(prefix), rest});
}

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
      github_.Set(key, UnknownText(key));
    // A called workflow sees the event of its caller, which is unknown here.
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

  // Returns nullopt in an open scenario, or for an event that can come from any ref.
  std::optional<std::string> KnownRef() const {
    if (scenario_.open) return std::nullopt;
    if (scenario_.ref && event_ != plan::kWorkflowRun) return scenario_.ref;
    if (event_ == plan::kMergeGroup)
      return plan::FullRef(absl::StrCat(plan::kQueuePrefix, Base(), "/pr-1"));
    if (HasMergeRef()) return absl::StrCat(kPullPrefix, "1/merge");
    if (event_ == "release" || event_ == "create" || HasAnyRef()) return std::nullopt;
    return plan::FullRef(repository_.default_branch);
  }

  bool HasMergeRef() const { return IsAboutPullRequest() && event_ != plan::kPullRequestTarget; }
  bool HasAnyRef() const {
    return event_.starts_with("deployment") || event_ == plan::kWorkflowCall;
  }

  Value UnknownRefType() const {
    if (scenario_.ref == plan::kTagPrefix || event_ == "release") return Value::String("tag");
    if (scenario_.ref ||
        !(HasAnyRef() || HasWord("create push registry_package workflow_dispatch", event_)))
      return Value::String("branch");
    return expr::NewUnknownOneOf(GithubSource("ref_type", kRefHint),
                                 std::array<std::string, 2>{"branch", "tag"});
  }

  // An unknown ref is made of its name and its type, so that the three agree.
  void SetRef() {
    if (const std::optional<std::string> ref = KnownRef()) {
      const std::vector<std::string_view> parts = absl::StrSplit(*ref, absl::MaxSplits('/', 2));
      github_.Set("ref_type", Value::String(ref->starts_with(plan::kTagPrefix) ? "tag" : "branch"));
      SetRef(Value::String(*ref), Value::String(parts.back()));
      return;
    }

    const Value type = UnknownRefType();
    const bool may_have_none = event_.starts_with("deployment");
    Value name = UnknownRefName(may_have_none ? expr::Source{"the name of the ref"}
                                              : GithubSource("ref_name", kRefHint));
    if (event_ == plan::kMergeGroup)
      name = Prefixed(plan::kQueuePrefix, UnknownRefName({"the entry of the queue"}));
    Value ref = Prefixed(plan::kBranchPrefix, name);
    if (HasAnyRef()) {
      const Value is_pull =
          expr::NewUnknown({"whether the ref is a pull request's"}, expr::Unknown::Type::kBoolean);
      ref = expr::Choose(expr::Truth(is_pull), Prefixed(kPullPrefix, name), ref);
    }
    ref = expr::Choose(expr::Equals(type, Value::String("tag")), Prefixed(plan::kTagPrefix, name),
                       ref);
    // A deployment of a commit has no ref at all.
    if (may_have_none) {
      const expr::Condition has_ref =
          expr::Truth(expr::NewUnknown({"whether it has a ref"}, expr::Unknown::Type::kBoolean));
      ref = expr::Choose(has_ref, ref, Value::String(""));
      name = expr::NewAlias(GithubSource("ref_name", kRefHint),
                            expr::Choose(has_ref, name, Value::String("")));
    }
    github_.Set("ref_type", type);
    SetRef(ref, name);
  }

  void SetRef(const Value& ref, const Value& name) {
    github_.Set("ref", expr::NewAlias(GithubSource("ref", kRefHint), ref));
    github_.Set("ref_name", event_ == plan::kMergeGroup || HasMergeRef()
                                ? expr::NewAlias(GithubSource("ref_name", kRefHint), name)
                                : name);
  }

  // Once a pull request is merged, its ref is the base branch.
  void SetMergeRef(const PullRequest& pull, const Value& base) {
    expr::Condition on_base = expr::Truth(pull.merged);
    if (scenario_.open && event_ == plan::kPullRequest && !scenario_.activity_type)
      on_base = on_base & expr::Equals(UnknownAction(plan::FindEvent(event_)->activity_types),
                                       Value::String("closed"));
    const Value own = scenario_.open
                          ? expr::Concatenate(std::array{pull.number, Value::String("/merge")})
                          : Value::String("1/merge");
    const Value ref =
        expr::Choose(on_base, Prefixed(plan::kBranchPrefix, base), Prefixed(kPullPrefix, own));
    if (scenario_.open) {
      SetRef(ref, expr::Choose(on_base, base, own));
    } else if (event_ == plan::kPullRequest) {
      github_.Set("ref", ref);
      github_.Set("ref_name", expr::Choose(on_base, base, own));
    }
  }

  void SetRepository() {
    constexpr std::string_view kHint = "--repository OWNER/NAME";
    const std::optional<std::string>& name = repository_.name;
    const Value full_name = name ? Value::String(*name) : UnknownText("repository", kHint);
    const Value owner = name ? Value::String(name->substr(0, name->find('/')))
                             : UnknownText("repository_owner", kHint);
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
    const Value base = scenario_.open ? UnknownRefName(GithubSource("base_ref", "--base BRANCH"))
                                      : Value::String(Base());
    github_.Set("base_ref", plan::IsPullRequest(event_) ? base : Value::String(""));
    github_.Set("head_ref", Value::String(""));
    if (event_ == plan::kMergeGroup) {
      payload_.Set("merge_group",
                   PayloadPart("merge_group", {{"base_ref", Prefixed(plan::kBranchPrefix, base)}}));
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
    if (HasMergeRef() && !scenario_.ref) SetMergeRef(pull, base_ref);
    if (scenario_.open) return;
    payload_.Set("sender", *pull.author);
    for (const char* key : {"actor", "triggering_actor"})
      github_.Set(key, *pull.author->Find("login"));

    if (!scenario_.activity_type.value_or("").ends_with("labeled")) {
      payload_.Set("label", Value());
    } else if (!scenario_.labels.empty()) {
      payload_.Set("label", LabelNamed(scenario_.labels.back()));
    }
  }

  void SetPayload() {
    if (event_ == plan::kPush || event_ == plan::kWorkflowDispatch)
      payload_.Set("ref", *github_.Find("ref"));
    if (event_ == plan::kPush) payload_.Set("after", sha_);
    if (event_ == plan::kWorkflowRun && scenario_.ref) {
      const Value branch = Value::String(absl::StripPrefix(*scenario_.ref, plan::kBranchPrefix));
      payload_.Set("workflow_run", PayloadPart("workflow_run", {{"head_branch", branch}}));
    }
    if (event_ == plan::kPush)
      payload_.Set("deleted", scenario_.open ? expr::NewUnknown(GithubSource("event.deleted"),
                                                                expr::Unknown::Type::kBoolean)
                                             : Value::Boolean(false));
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
  Value sha_ = UnknownText("sha");
};

}  // namespace

Value SharedGithubContext(const plan::Scenario& scenario, const Repository& repository) {
  return Builder(scenario, repository).Build();
}

Object OpenObject(std::string path) {
  const Kind kind = KindOfPath(path);
  return {.rest = expr::NewUnknownContext(
              {.name = std::move(path), .hint = std::string(kContextHint), .kind = kind},
              expr::Unknown::Type::kAny, KindOfPath)};
}

Value PayloadPart(std::string_view path, std::initializer_list<Object::Member> members) {
  Object object = OpenObject(absl::StrCat("github.event.", path));
  object.members = members;
  return Value::Of(std::move(object));
}

expr::Source GithubSource(std::string_view path, std::string_view hint) {
  expr::Source source{absl::StrCat("github.", path), std::string(hint)};
  source.kind = KindOfPath(source.name);
  return source;
}

Value UnknownText(std::string_view path, std::string_view hint) {
  return expr::NewUnknownText(GithubSource(path, hint));
}

// GitHub refuses a name that starts with refs/. Muster assumes that none has it further on.
Value UnknownRefName(expr::Source source) {
  return expr::NewUnknown(
      std::move(source),
      {.type = expr::Unknown::Type::kText, .never_blank = true, .never_contains = "REFS/"});
}

Value UnknownAction(std::span<const std::string> types) {
  return expr::NewUnknownOneOf(GithubSource("event.action", "--type TYPE"), types);
}

}  // namespace muster::evaluate

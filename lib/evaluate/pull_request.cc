#include "lib/evaluate/pull_request.h"

#include <optional>
#include <string>
#include <string_view>
#include <utility>

#include "lib/base/containers.h"
#include "lib/base/wording.h"
#include "lib/evaluate/github_context.h"
#include "lib/expr/source.h"
#include "lib/expr/unknown.h"
#include "lib/expr/value.h"
#include "lib/plan/events.h"
#include "lib/plan/scenario.h"

namespace muster::evaluate {
namespace {

using expr::Object;
using expr::Value;

// One fact stands at several paths, and the user gives it at any of them.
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
  // Only one that is still open is opened, pushed to or reopened.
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
      PayloadPart("pull_request.head.repo.owner", {{"login", Value::String("contributor")}});
  return PayloadPart("pull_request.head.repo", {{"full_name", Value::String("contributor/fork")},
                                                {"owner", owner},
                                                {"fork", Value::Boolean(true)}});
}

void AddOrdinary(const plan::Scenario& scenario, PullRequest& request, Object& pull) {
  const std::string login =
      Given(scenario, "github.actor github.event.pull_request.user.login github.event.sender.login")
          .value_or("contributor");
  const bool bot = login.ends_with("[bot]");
  request.author =
      PayloadPart("pull_request.user",
                  {{"login", Value::String(login)}, {"type", Value::String(bot ? "Bot" : "User")}});
  pull.Set("user", *request.author);
  // A bot's texts and branches are not plain.
  if (!bot) {
    pull.Set("title", Value::String("Change something"));
    pull.Set("body", Value::String("This says why."));
    pull.Set("author_association", Value::String(IsFromFork(scenario) ? "CONTRIBUTOR" : "MEMBER"));
    request.head_ref = Value::String("topic");
  }
  pull.Set("draft", Value::Boolean(false));
  pull.Set("stack", Value());
  pull.Set("state", Value::String(scenario.activity_type == "closed" ? "closed" : "open"));
  if (scenario.activity_type != "labeled" || !scenario.labels.empty())
    pull.Set("labels", Value::Of(expr::Array{Mapped(scenario.labels, LabelNamed)}));
}

}  // namespace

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

}  // namespace muster::evaluate

#include "lib/catalog/read_facts.h"

#include <cstddef>
#include <string>
#include <string_view>
#include <utility>
#include <variant>
#include <vector>

#include "absl/strings/str_cat.h"
#include "lib/base/changes.h"
#include "lib/base/path.h"
#include "lib/base/source.h"
#include "lib/catalog/catalog.h"
#include "lib/catalog/facts.h"
#include "lib/catalog/occasion.h"
#include "lib/catalog/outline.h"
#include "lib/catalog/resolver.h"
#include "lib/expr/parser.h"
#include "lib/expr/syntax.h"
#include "lib/plan/events.h"
#include "lib/plan/scenario.h"

namespace muster::catalog {
namespace {

expr::Node ReadExpression(const std::string& text, const Location& at, Resolver& resolver) {
  const expr::Vocabulary vocabulary{.contexts = {"github", "inputs", "vars", "needs", "strategy",
                                                 "matrix", "changed_files", "unknown"}};
  expr::Parsed parsed = expr::ParseText(text, vocabulary, [&](size_t) { return at; });
  if (auto* node = std::get_if<expr::Node>(&parsed)) return std::move(*node);
  resolver.Error(at, std::get<expr::SyntaxError>(parsed).message);
  return {};
}

void ReadRepository(const v1::Repository& message, const Outline& at, Resolver& resolver) {
  WorkflowFacts& facts = resolver.catalog().facts;
  if (!message.default_branch().empty()) facts.default_branch = message.default_branch();
  if (message.name().empty()) return;
  resolver.Check(at.Field("name").location, plan::CheckRepositoryName(message.name()));
  facts.repository = message.name();
}

void ReadRemote(const v1::Remote& message, const Outline& at, Resolver& resolver) {
  resolver.Check(at.Field("name").location, plan::CheckRepositoryName(message.name()));
  const std::string path =
      message.path().empty() ? "" : ResolveBeside(std::string(at.location.path()), message.path());
  resolver.catalog().facts.remotes.push_back({message.name(), path, message.url()});
}

void ReadAssumption(const v1::Assumption& message, const Outline& at, Resolver& resolver) {
  resolver.RequireFields("assumption", at, {"output", "value"});
  if (message.workflow().empty() && message.job().empty())
    resolver.Error(at.location, "this assumption needs a `workflow` or a `job`");
  resolver.catalog().facts.assumptions.push_back(
      {message.workflow(), message.job(), message.output(),
       ReadExpression(message.value(), at.Field("value").location, resolver), at.location});
}

void ReadFeed(const v1::Feed& message, const Outline& at, Resolver& resolver) {
  if (!resolver.RequireFields("feed", at, {"matrix", "workflow", "job"}) ||
      !resolver.Require(kMatrix, message.matrix(), at.Field("matrix").location)) {
    return;
  }
  const Matrix& matrix = *resolver.catalog().FindMatrix(message.matrix());
  const auto either = [](const std::string& given, const std::string& otherwise) {
    return given.empty() ? otherwise : given;
  };
  Feed feed{.matrix = matrix.name,
            .workflow = message.workflow(),
            .job = message.job(),
            .output = either(message.output(), message.has_part()
                                                   ? absl::StrCat(matrix.name, "_", message.part())
                                                   : matrix.name),
            .target_os = either(message.target_os(), DefaultSystem(matrix)),
            .event = ReadExpression(either(message.event(), "${{ github.event_name }}"),
                                    at.Field("event").location, resolver),
            .part = static_cast<int>(message.part()),
            .location = at.location};
  feed.count_output = either(message.count_output(), feed.output + "_count");
  resolver.Check(at.Field("target_os").location, CheckSystem(matrix, feed.target_os));
  if (feed.event.literal.is_string())
    resolver.Check(feed.event.location, plan::CheckEvent(feed.event.literal.string()));
  if (message.has_part() && (message.part() == 0 || message.part() > kMaxParts)) {
    resolver.Error(at.Field("part").location, absl::StrCat("a part is from 1 to ", kMaxParts));
  }
  resolver.catalog().facts.feeds.push_back(std::move(feed));
}

void ReadScenario(const v1::Scenario& message, const Outline& at, Resolver& resolver) {
  resolver.Define("scenario", message.name(), at.Field("name").location);
  resolver.RequireFields("scenario", at, {"event"});
  plan::Scenario scenario{.name = message.name(),
                          .labels = {message.label().begin(), message.label().end()}};
  if (!message.ref().empty()) scenario.ref = plan::FullRef(message.ref());
  if (!message.base().empty()) scenario.base = message.base();
  if (at.fields.contains("changed"))
    scenario.changed_files =
        ModifiedFiles(std::vector(message.changed().begin(), message.changed().end()));
  const auto apply = [&](std::string_view field, auto set) {
    for (const Outline& value : at.All(field))
      resolver.Check(value.location, set(value.text, scenario));
  };
  apply("event", plan::SetEvent);
  apply("type", plan::SetActivityType);
  apply("cron", plan::SetCron);
  apply("input", plan::AddInput);
  apply("context", plan::AddContext);
  apply("assume", plan::AddAssumption);
  resolver.catalog().facts.scenarios.push_back(std::move(scenario));
}

}  // namespace

void ReadFacts(const v1::Catalog& file, const Outline& outline, Resolver& resolver) {
  ReadRepository(file.repository(), outline.Field("repository"), resolver);
  const auto read_all = [&](const auto& messages, std::string_view field, auto read) {
    ForEachValue(messages, outline, field,
                 [&](const auto& message, const Outline& at) { read(message, at, resolver); });
  };
  read_all(file.remotes(), "remotes", ReadRemote);
  read_all(file.assumptions(), "assumptions", ReadAssumption);
  read_all(file.feeds(), "feeds", ReadFeed);
  read_all(file.scenarios(), "scenarios", ReadScenario);
  for (const Outline& check : outline.All("required_checks")) {
    resolver.catalog().facts.required_checks.push_back({check.text, check.location});
  }
}

}  // namespace muster::catalog

#include "lib/catalog/read_catalog.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <variant>
#include <vector>

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "lib/base/containers.h"
#include "lib/base/date.h"
#include "lib/base/path.h"
#include "lib/base/source.h"
#include "lib/base/wording.h"
#include "lib/catalog/catalog.h"
#include "lib/catalog/expansion.h"
#include "lib/catalog/outline.h"
#include "lib/catalog/resolver.h"
#include "lib/expr/parser.h"
#include "lib/expr/syntax.h"
#include "lib/filter/keys.h"
#include "lib/filter/rules.h"
#include "lib/plan/limits.h"
#include "lib/plan/scenario.h"
#include "proto/muster/v1/catalog.pb.h"

namespace muster::catalog {
namespace {

using filter::Rule;

constexpr std::array kReservedAxisNames = {kModel,    kBackend, kFlow,    kSuite, kMatrix, kEvent,
                                           kTargetOs, kRunner,  kTimeout, kShard, kShards};

Axis& AxisNamed(Resolver& resolver, std::string_view name) {
  Catalog& catalog = resolver.catalog();
  return catalog.axes[catalog.axis_positions.at(name)];
}

template <typename Messages>
void ReadValues(const Messages& messages, const Outline& parent, std::string_view field,
                std::string_view axis_name, Resolver& resolver) {
  Axis& axis = AxisNamed(resolver, axis_name);
  ForEachValue(messages, parent, field, [&](const auto& message, const Outline& at) {
    for (const Outline& tag : at.All("tags")) resolver.Declare("tag", tag.text, tag.location);
    const Location& location = at.Field("name").location;
    if (!resolver.Define(KindOfValue(axis_name), message.name(), location)) return;
    resolver.NoteLabel(KindOfValue(axis_name), message.label(), message.name());
    axis.positions[message.name()] = static_cast<int>(axis.values.size());
    axis.values.push_back({.name = message.name(),
                           .label = message.label(),
                           .tags = {message.tags().begin(), message.tags().end()},
                           .location = location,
                           .paths = resolver.ReadPaths(at),
                           .json = resolver.ReadJson(at),
                           .extras = resolver.ReadJson(at, "extras")});
    if (const auto& extras = axis.values.back().extras; extras && !extras->is_object())
      resolver.Error(extras->origin(), "`extras` must be a JSON object");
    if (at.fields.contains("json") && at.fields.contains("label"))
      resolver.Error(at.Field("json").location,
                     "a value can have a `label` or `json`, but not both");
  });
}

void ReadAxis(const v1::Axis& message, const Outline& at, Resolver& resolver) {
  const Location& location = at.Field("name").location;
  if (Contains(kReservedAxisNames, message.name())) {
    resolver.Error(location, absl::StrCat(Quote(message.name()),
                                          " is built in, so an axis needs another name"));
    return;
  }
  if (!resolver.Define("axis", message.name(), location)) return;
  resolver.catalog().Add(Axis{.name = message.name(), .location = location});
  ReadValues(message.values(), at, "values", message.name(), resolver);
}

void ReadRunner(const v1::Runner& message, const Outline& at, Resolver& resolver) {
  Runner runner{.name = message.name(), .location = at.Field("name").location};
  for (const Outline& label : at.All("labels")) {
    if (label.text.empty()) resolver.Error(label.location, "a runner's label cannot be empty");
    runner.labels.push_back(label.text);
  }
  if (runner.labels.empty()) runner.labels = {runner.name};
  if (resolver.Define(kRunner, runner.name, runner.location)) {
    resolver.catalog().Add(std::move(runner));
  }
}

AxisValue* FindValue(Resolver& resolver, std::string_view axis_name, std::string_view name) {
  Axis& axis = AxisNamed(resolver, axis_name);
  const std::optional<int> index = axis.IndexOf(name);
  return index ? &axis.values[*index] : nullptr;
}

}  // namespace

void ReadDefinitions(const v1::Catalog& file, const Outline& outline, Resolver& resolver) {
  ReadValues(file.models(), outline, "models", kModel, resolver);
  ReadValues(file.backends(), outline, "backends", kBackend, resolver);
  ReadValues(file.flows(), outline, "flows", kFlow, resolver);
  ReadValues(file.suites(), outline, "suites", kSuite, resolver);
  ForEachValue(file.axes(), outline, "axes",
               [&](const auto& axis, const Outline& at) { ReadAxis(axis, at, resolver); });
  ForEachValue(file.runners(), outline, "runners",
               [&](const auto& runner, const Outline& at) { ReadRunner(runner, at, resolver); });
  ForEachValue(file.matrices(), outline, "matrices", [&](const auto& matrix, const Outline& at) {
    resolver.Define(kMatrix, matrix.name(), at.Field("name").location);
    for (const Outline& os : at.All("target_os")) resolver.Declare(kTargetOs, os.text, os.location);
  });
}

void LinkBackends(const v1::Catalog& file, const Outline& outline, Resolver& resolver) {
  ForEachValue(file.models(), outline, "models", [&](const v1::Model& message, const Outline& at) {
    filter::Patterns backends = resolver.ReadPatterns(kBackend, at, "backends");
    if (AxisValue* model = FindValue(resolver, kModel, message.name())) {
      model->supported_backends = std::move(backends);
    }
  });
  ForEachValue(file.flows(), outline, "flows", [&](const v1::Flow& message, const Outline& at) {
    if (message.backend().empty()) {
      resolver.Error(at.location,
                     absl::StrCat("flow ", Quote(message.name()), " needs a `backend`"));
      return;
    }
    resolver.Require(kBackend, message.backend(), at.Field("backend").location);
    if (AxisValue* flow = FindValue(resolver, kFlow, message.name()))
      flow->backend = message.backend();
  });
}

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
    resolver.Error(at.Field("part").location, absl::StrCat("`part` must be from 1 to ", kMaxParts));
  }
  resolver.catalog().facts.feeds.push_back(std::move(feed));
}

void ReadNamedScenario(const v1::Scenario& message, const Outline& at, Resolver& resolver) {
  resolver.Define("scenario", message.name(), at.Field("name").location);
  resolver.RequireFields("scenario", at, {"event"});
  resolver.catalog().facts.scenarios.push_back(ReadScenario(message, at, resolver));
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
  read_all(file.scenarios(), "scenarios", ReadNamedScenario);
  for (const Outline& check : outline.All("required_checks")) {
    resolver.catalog().facts.required_checks.push_back({check.text, check.location});
  }
}

namespace {

template <typename Message>
Rule StartRule(Rule::Kind kind, const Message& message, const Outline& at, Resolver& resolver) {
  Rule rule{.kind = kind, .reason = message.reason(), .location = at.location};
  if (message.has_where()) rule.where = resolver.ReadSelector(message.where(), at.Field("where"));
  return rule;
}

Rule ReadFilter(const v1::Filter& message, const Outline& at, Resolver& resolver) {
  Rule rule =
      StartRule(message.has_keep() ? Rule::Kind::kKeep : Rule::Kind::kDrop, message, at, resolver);
  if (message.has_keep()) {
    rule.subject = resolver.ReadSelector(message.keep(), at.Field("keep"));
  } else if (message.has_drop()) {
    rule.subject = resolver.ReadSelector(message.drop(), at.Field("drop"));
  } else {
    resolver.Error(at.location, "a filter needs `keep` or `drop`");
  }
  return rule;
}

Rule ReadExclude(const v1::Exclude& message, const Outline& at, Resolver& resolver) {
  Rule rule = StartRule(Rule::Kind::kExclude, message, at, resolver);
  rule.issue = message.issue();
  rule.expires = message.expires();
  if (!message.has_where() || at.Field("where").fields.empty()) {
    resolver.Error(at.location, "an exclude needs a `where`, or it would remove every row");
  }
  if (absl::StripAsciiWhitespace(rule.reason).empty()) {
    resolver.Error(at.location, "an exclude needs a `reason`");
  }
  if (at.fields.contains("expires") && !ParseDate(rule.expires)) {
    resolver.Error(at.Field("expires").location, NotADate(rule.expires));
  }
  return rule;
}

Rule ReadSample(const v1::Sample& message, const Outline& at, Resolver& resolver) {
  constexpr uint32_t kStrongest = 6;
  Rule rule = StartRule(Rule::Kind::kSample, message, at, resolver);
  rule.keeps = message.has_keep();
  if (rule.keeps) rule.subject = resolver.ReadSelector(message.keep(), at.Field("keep"));
  rule.strength = static_cast<int>(std::min(message.strength(), kStrongest));
  if (message.strength() == 0 || message.strength() > kStrongest) {
    resolver.Error(at.location, absl::StrCat("a sample needs a `strength` from 1 to ", kStrongest,
                                             "; 2 keeps every pair of values"));
  }
  return rule;
}

void CheckShardColumns(const filter::Selector& where, const Location& at, Resolver& resolver) {
  // Each override is compared with each such matrix, which takes quadratic time.
  constexpr size_t kMaxComparisons = 100'000;
  const Catalog& catalog = resolver.catalog();
  auto& [matrices, comparisons] = resolver.shard_columns();
  if (comparisons > kMaxComparisons) return;
  size_t patterns = 1;
  for (const filter::Selector::Term& term : where.terms)
    patterns += term.dimension == kMatrix ? term.patterns.size() : 1;
  comparisons += patterns * matrices.size();
  if (comparisons > kMaxComparisons) {
    resolver.Error(at, absl::StrCat("overrides with `shards` take more than ", kMaxComparisons,
                                    " comparisons with matrices that have a column named `shard` "
                                    "or `shards`, which is the limit; rename those columns"));
    return;
  }
  for (const size_t position : matrices) {
    const Matrix& matrix = catalog.matrices[position];
    const auto elsewhere = [&](const filter::Selector::Term& term) {
      if (term.dimension == kMatrix) return !filter::Matches(term.patterns, matrix.name);
      return catalog.FindAxis(term.dimension) != nullptr && !matrix.HasAxis(term.dimension);
    };
    if (std::ranges::any_of(where.terms, elsewhere)) continue;
    resolver.Error(
        at, absl::StrCat(
                "matrix ", Quote(matrix.name),
                " has a column of its own named `shard` or `shards`, so it cannot be sharded"));
  }
}

void ReadShards(uint32_t shards, const Location& at, Rule& rule, Resolver& resolver) {
  if (shards == 0 || shards > plan::kMaxMatrixJobs)
    resolver.Error(at, absl::StrCat("`shards` must be from 1 to ", plan::kMaxMatrixJobs));
  CheckShardColumns(rule.where, at, resolver);
  rule.settings.push_back({std::string(kShards), static_cast<double>(shards), at});
}

Rule ReadOverride(const v1::Override& message, const Outline& at, Resolver& resolver) {
  Rule rule = StartRule(Rule::Kind::kOverride, message, at, resolver);
  rule.issue = message.issue();
  rule.settings = ReadRunnerAndTimeout(message, at, resolver);
  if (message.has_shards())
    ReadShards(message.shards(), at.Field("shards").location, rule, resolver);
  if (!resolver.CheckCount(at, "columns")) return rule;
  ForEachValue(message.columns(), at, "columns", [&](const auto& cell, const Outline& cell_at) {
    resolver.Require("column", cell.name(), cell_at.Field("name").location);
    if (FindByName(rule.settings, cell.name()) != nullptr) {
      resolver.Error(cell_at.location,
                     absl::StrCat("this override sets ", Quote(cell.name()), " twice"));
    }
    if (std::optional<filter::Setting> setting = ReadCell(cell, cell_at, resolver)) {
      rule.settings.push_back(*std::move(setting));
    } else {
      resolver.Error(cell_at.location,
                     "this column needs a `text`, a `number`, a `flag` or `json`");
    }
  });
  if (rule.settings.empty() && message.columns().empty()) {
    resolver.Error(at.location,
                   "this override sets nothing; add a runner, a timeout, shards or a column");
  }
  return rule;
}

}  // namespace

void ReadRules(const v1::Catalog& file, const Outline& outline, Resolver& resolver) {
  const auto read_all = [&](const auto& messages, std::string_view field, auto read) {
    ForEachValue(messages, outline, field, [&](const auto& message, const Outline& at) {
      resolver.catalog().rules.push_back(read(message, at, resolver));
    });
  };
  read_all(file.filters(), "filters", ReadFilter);
  read_all(file.excludes(), "excludes", ReadExclude);
  read_all(file.samples(), "samples", ReadSample);
  read_all(file.overrides(), "overrides", ReadOverride);
}

namespace {

Waiver ReadWaiver(const v1::Waiver& waiver, const Outline& at, Resolver& resolver) {
  resolver.RequireFields("waiver", at, {"check"});
  if (absl::StripAsciiWhitespace(waiver.reason()).empty())
    resolver.Error(at.location, "a waiver needs a `reason`");
  std::vector<std::string> subject;
  for (int i = 0; i < waiver.subject_size(); ++i) {
    const std::string_view part = waiver.subject(i);
    const size_t equals = part.find('=');
    const std::string_view name = absl::StripAsciiWhitespace(part.substr(0, equals));
    if (equals == std::string_view::npos || name.empty()) {
      resolver.Error(at.Field("subject", i).location,
                     absl::StrCat("the subject ", Quote(part),
                                  " is not NAME=VALUE. Write a part of the `subject` that "
                                  "`validate --format json` prints, such as \"job=test\""));
      continue;
    }
    subject.push_back(absl::StrCat(absl::AsciiStrToLower(name), "=",
                                   absl::StripAsciiWhitespace(part.substr(equals + 1))));
  }
  return {waiver.check(),   waiver.file(),   std::move(subject),
          waiver.message(), waiver.reason(), at.location};
}

}  // namespace

void ReadToolSettings(const v1::Catalog& file, const Outline& outline, Resolver& resolver) {
  ToolSettings& tool_settings = resolver.catalog().tool_settings;
  if (file.repository().has_public_()) tool_settings.is_public = file.repository().public_();

  ForEachValue(file.waivers(), outline, "waivers",
               [&](const v1::Waiver& waiver, const Outline& at) {
                 tool_settings.waivers.push_back(ReadWaiver(waiver, at, resolver));
               });

  ForEachValue(
      file.registries(), outline, "registries",
      [&](const v1::Registry& registry, const Outline& at) {
        if (!resolver.RequireFields("registry", at, {"axis", "file", "pattern"})) return;
        resolver.Require("axis", registry.axis(), at.Field("axis").location);
        if (tool_settings.registries.size() == kMaxListed) {
          resolver.Error(at.location,
                         absl::StrCat("a catalog may have at most ", kMaxListed, " registries"));
        }
        const auto parse = [](const std::string& text) { return filter::Pattern::Parse(text); };
        tool_settings.registries.push_back({registry.axis(), ResolveBeside("", registry.file()),
                                            registry.pattern(), Mapped(registry.ignore(), parse),
                                            at.location});
      });

  ForEachValue(file.prices(), outline, "prices", [&](const v1::Price& price, const Outline& at) {
    if (!resolver.RequireFields("price", at, {"runner", "usd_per_minute"})) return;
    if (std::isnan(price.usd_per_minute()) || price.usd_per_minute() < 0 ||
        price.usd_per_minute() > 1000) {
      resolver.Error(at.Field("usd_per_minute").location,
                     "a price must be from 0 to 1000 dollars a minute");
      return;
    }
    tool_settings.prices.push_back({filter::Pattern::Parse(absl::AsciiStrToLower(price.runner())),
                                    std::llround(price.usd_per_minute() * 1e6)});
  });
}

}  // namespace muster::catalog

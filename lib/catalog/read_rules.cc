#include "lib/catalog/read_rules.h"

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <utility>

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "lib/base/containers.h"
#include "lib/base/date.h"
#include "lib/base/source.h"
#include "lib/base/wording.h"
#include "lib/catalog/catalog.h"
#include "lib/catalog/outline.h"
#include "lib/catalog/read_settings.h"
#include "lib/catalog/resolver.h"
#include "lib/filter/pattern.h"
#include "lib/filter/rules.h"
#include "lib/filter/selector.h"
#include "lib/plan/limits.h"
#include "proto/muster/v1/catalog.pb.h"

namespace muster::catalog {
namespace {

using filter::Rule;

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
    resolver.Error(at, absl::StrCat("`shards` is from 1 to ", plan::kMaxMatrixJobs));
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
    resolver.Error(at.location, "this override sets nothing");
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

}  // namespace muster::catalog

#include "lib/plan/job.h"

#include <algorithm>
#include <array>
#include <cstddef>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/strings/strip.h"
#include "lib/base/containers.h"
#include "lib/expr/describe.h"
#include "lib/expr/parser.h"
#include "lib/expr/source.h"
#include "lib/expr/unknown.h"
#include "lib/expr/value.h"
#include "lib/plan/limits.h"

namespace muster::plan {
namespace {

std::string KeyOf(const Coordinates& cells) {
  std::vector<std::string> terms =
      Mapped(cells, [](const auto& cell) { return absl::StrCat(cell.first, "=", cell.second); });
  std::ranges::sort(terms);
  return absl::StrJoin(terms, ",");
}

std::string MakeId(const Job& job, bool with_shard) {
  std::string id = job.workflow.empty() ? "" : job.workflow + ":";
  for (const Level& level : job.levels) {
    absl::StrAppend(&id, &level == &job.levels.front() ? "" : "/", level.job_id);
    if (!level.row_key.empty()) absl::StrAppend(&id, "(", level.row_key, ")");
    if (level.ordinal > 0) absl::StrAppend(&id, "#", level.ordinal + 1);
    if (with_shard && level.catalog_key && level.catalog_key->shard > 0)
      absl::StrAppend(&id, "@", level.catalog_key->shard);
  }
  return id;
}

const CatalogKey* ShardedKey(const Job& job) {
  for (const Level& level : job.levels) {
    if (level.catalog_key && level.catalog_key->shard > 0) return level.catalog_key.get();
  }
  return nullptr;
}

}  // namespace

std::string_view NameOf(Status status) {
  if (status == Status::kRuns) return "RUNS";
  return status == Status::kDepends ? "DEPENDS" : "SKIPPED";
}

void Level::SetRow(expr::Value values, std::vector<std::string> product) {
  row = std::move(values);
  axes = std::move(product);
  if (!row.is_object()) return;
  Coordinates cells;
  for (const auto& [name, value] : row.object().members) {
    if (!axes.empty() && !Contains(axes, name)) continue;
    // Quotes are dropped from words, but keep '1' apart from 1.
    const bool word = value.is_string() && expr::IsIdentifier(value.string()) &&
                      !Contains(std::array{"true", "false", "null"}, value.string());
    cells.emplace_back(name, word ? value.string() : expr::Canonical(value));
  }
  row_key = KeyOf(cells);
}

void Job::SetCatalogKey(const CatalogKey& key) {
  levels.back().catalog_key = std::make_shared<CatalogKey>(key);
  levels.back().row_key = KeyOf(key.axes);
  if (!key.affected_by.empty())
    unevaluated[std::string(kPathsPart)] = expr::Value::String(key.affected_by);
}

std::string Job::UnevaluatedText(std::string_view part) const {
  const auto found = unevaluated.find(std::string(part));
  if (found == unevaluated.end()) return "";
  return part.starts_with(kMatrixPart) ? expr::Describe(found->second)
                                       : expr::Display(found->second);
}

std::string Job::JobIds() const { return JoinMapped(levels, "/", &Level::job_id); }

expr::Sources Job::DependsOn() const {
  expr::Sources sources = expr::SourcesOf(condition);
  expr::MergeSources(sources, hidden_by);
  return sources;
}

expr::Sources Job::Unknowns() const {
  expr::Sources sources = unevaluated_for;
  expr::MergeSources(sources, DependsOn());
  return sources;
}

std::string Job::Id() const { return MakeId(*this, /*with_shard=*/true); }

std::string Job::UnshardedId() const { return MakeId(*this, /*with_shard=*/false); }

int Job::shard() const { return ShardedKey(*this) == nullptr ? 1 : ShardedKey(*this)->shard; }

int Job::shards() const { return ShardedKey(*this) == nullptr ? 1 : ShardedKey(*this)->shards; }

expr::Value Job::Matrix() const {
  expr::Object merged;
  for (const Level& level : levels) {
    if (!level.row.is_object()) continue;
    for (const auto& [key, value] : level.row.object().members) merged.Set(key, value);
  }
  return merged.members.empty() ? expr::Value() : expr::Value::Of(std::move(merged));
}

Coordinates Job::AxisValues() const {
  Coordinates values;
  for (const Level& level : levels) {
    if (level.catalog_key) {
      Append(values, level.catalog_key->axes);
      Append(values, level.catalog_key->implied);
    } else if (level.row.is_object()) {
      for (const auto& [key, value] : level.row.object().members) {
        if (!value.IsFullyKnown() || (!level.axes.empty() && !Contains(level.axes, key))) continue;
        values.emplace_back(key, expr::Display(value));
      }
    }
  }
  return values;
}

Coordinates Job::RowValues() const {
  Coordinates values = AxisValues();
  for (const Level& level : levels) {
    if (!level.row.is_object()) continue;
    for (const auto& [key, value] : level.row.object().members) {
      if (value.IsFullyKnown()) AppendUnique(values, std::pair(key, expr::Display(value)));
    }
  }
  return values;
}

bool Job::IsSetting(std::string_view value) const {
  return (runner && Contains(*runner, value)) ||
         (timeout_minutes && value == absl::StrCat(*timeout_minutes));
}

bool Job::CouldBeNamed(std::string_view check) const {
  const size_t open = name.find("${{");
  if (open != std::string::npos) {
    // GitHub leaves out an empty value together with the comma after it.
    std::string_view end = std::string_view(name).substr(name.rfind("}}") + 2);
    end = absl::StripAsciiWhitespace(absl::StripPrefix(end, ","));
    const bool may_end_otherwise =
        unexpanded || unresolved || end == ")" || absl::StrContains(check, "...");
    return check.starts_with(name.substr(0, open)) && (may_end_otherwise || check.ends_with(end));
  }
  return absl::ConsumePrefix(&check, name) &&
         (check.starts_with(" (") || check.starts_with(" / ") || (check.empty() && unexpanded));
}

std::string Job::RunnerText() const {
  if (!runner) return UnevaluatedText(kRunnerPart);
  std::string labels = absl::StrJoin(*runner, ", ");
  if (runner_group.empty()) return labels;
  return absl::StrCat("group ", runner_group, labels.empty() ? "" : ": ", labels);
}

std::string Job::TimeoutText() const {
  return timeout_minutes ? absl::StrCat(*timeout_minutes) : UnevaluatedText(kTimeoutPart);
}

std::optional<int> Job::LimitMinutes() const {
  const std::optional<HostedRunner> hosted = runner ? FindHostedRunner(*runner) : std::nullopt;
  return hosted && timeout_minutes > hosted->max_minutes ? hosted->max_minutes : timeout_minutes;
}

}  // namespace muster::plan

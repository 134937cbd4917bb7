#include "lib/catalog/rows.h"

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <utility>
#include <variant>

#include "absl/functional/overload.h"
#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "lib/base/containers.h"
#include "lib/base/status_macros.h"
#include "lib/base/wording.h"
#include "lib/catalog/catalog.h"
#include "lib/catalog/expansion.h"
#include "lib/expr/json.h"
#include "lib/expr/value.h"
#include "lib/filter/rules.h"
#include "lib/plan/job.h"

namespace muster::catalog {
namespace {

using expr::Value;

std::optional<Value> CellOf(const Column& column, const Row& row, const Expansion& expansion,
                            const Candidate& candidate) {
  if (column.from == kTargetOs)
    return Value::String(expansion.scenario().target_os).At(row.location);
  for (size_t axis = 0; axis < expansion.axes().size(); ++axis) {
    if (expansion.axes()[axis]->name != column.from) continue;
    const AxisValue& value = expansion.ValueOf(candidate, axis);
    return (column.ignore_labels ? Value::String(value.name)
                                 : value.json.value_or(Value::String(value.printed())))
        .At(value.location);
  }
  const filter::Setting* setting =
      expansion.SettingOf(candidate, column.from.empty() ? column.name : column.from);
  if (setting == nullptr) return std::nullopt;
  if (column.from != kRunner) return ValueOf(*setting);
  return (row.runner.size() == 1 ? Value::String(row.runner[0])
                                 : Value::Of(expr::Array{Mapped(row.runner, Value::String)}))
      .At(setting->location);
}

std::string DescribePaths(std::span<const Paths* const> all) {
  if (all.empty()) return "no path";
  return JoinMapped(all, " or ", [](const Paths* paths) {
    return JoinMapped(paths->globs, ", ",
                      [](const glob::Glob& it) { return (it.negated() ? "!" : "") + it.text(); });
  });
}

size_t BytesIn(const Value& value) {
  size_t bytes = sizeof(Value) + (value.is_string() ? value.string().size() : 0);
  if (value.is_array()) {
    for (const Value& item : value.array().items) bytes += BytesIn(item);
  } else if (value.is_object()) {
    for (const auto& [name, member] : value.object().members)
      bytes += name.size() + BytesIn(member);
  }
  return bytes;
}

size_t BytesOf(const Row& row) {
  size_t bytes = row.key.affected_by.size();
  for (const auto& [axis, value] : row.key.axes) bytes += axis.size() + value.size();
  for (const std::string& label : row.runner) bytes += sizeof(std::string) + label.size();
  for (const auto& [name, value] : row.cells) bytes += name.size() + BytesIn(value);
  return bytes;
}

}  // namespace

absl::Status CheckListedBytes(const Matrix& matrix, size_t bytes) {
  if (bytes <= kMaxListedMebibytes << 20) return absl::OkStatus();
  return AsStatus(
      {.location = matrix.location,
       .message = absl::StrCat("listing matrix ", Quote(matrix.name), " takes more than ",
                               kMaxListedMebibytes, " MiB, which is the limit")});
}

int ShardsOf(const Expansion& expansion, const Candidate& candidate) {
  const filter::Setting* shards = expansion.SettingOf(candidate, kShards);
  return shards == nullptr ? 1 : static_cast<int>(std::get<double>(shards->value));
}

Row MakeRow(const Expansion& expansion, const Candidate& candidate, int shard) {
  const Matrix& matrix = expansion.matrix();
  Row row{.key = {.axes = KeyOf(expansion, candidate),
                  .matrix = matrix.name,
                  .target_os = expansion.scenario().target_os,
                  .is_whole = candidate.point.empty()},
          .location = candidate.written != nullptr ? candidate.written->location : matrix.location};
  for (size_t axis = matrix.axes.size(); axis < candidate.point.size(); ++axis) {
    row.key.implied.emplace_back(expansion.axes()[axis]->name,
                                 expansion.ValueOf(candidate, axis).name);
  }
  if (const filter::Setting* runner = expansion.SettingOf(candidate, kRunner)) {
    row.runner = expansion.catalog().FindRunner(std::get<std::string>(runner->value))->labels;
  }
  if (const filter::Setting* timeout = expansion.SettingOf(candidate, kTimeout)) {
    row.timeout_minutes = static_cast<int>(std::get<double>(timeout->value));
    row.timeout_location = timeout->location;
  }
  if (candidate.depends_on_files) row.key.affected_by = DescribePaths(expansion.PathsOf(candidate));
  expr::Object cells = row.key.is_whole ? candidate.written->json->object() : expr::Object();
  for (const Column& column : row.key.is_whole ? std::span<const Column>() : matrix.columns) {
    if (std::optional<Value> cell = CellOf(column, row, expansion, candidate))
      cells.members.push_back({column.name, *std::move(cell)});
  }
  for (size_t axis = 0; axis < candidate.point.size(); ++axis) {
    const std::optional<Value>& extras = expansion.ValueOf(candidate, axis).extras;
    for (const Cell& cell : extras ? extras->object().members : std::span<const Cell>()) {
      if (cells.Find(cell.name) == nullptr) cells.members.push_back(cell);
    }
  }
  if (const int shards = ShardsOf(expansion, candidate); shards > 1) {
    row.key.shard = shard;
    row.key.shards = shards;
    cells.Set(kShard, Value::Number(shard).At(row.location));
    cells.Set(kShards, Value::Number(shards).At(row.location));
  }
  row.cells = std::move(cells.members);
  return row;
}

absl::StatusOr<Gathered> GatherRows(const Catalog& catalog, const Matrix& matrix,
                                    const MatrixScenario& scenario, int64_t most) {
  Gathered gathered;
  size_t bytes = 0;
  absl::Status fits;
  Expansion expansion(catalog, matrix, scenario);
  RETURN_IF_ERROR(expansion.ForEachCandidate([&](const Candidate& candidate) {
    if (candidate.decision.removed()) return;
    const int shards = ShardsOf(expansion, candidate);
    for (int shard = 1; shard <= shards && gathered.count + shard <= most && fits.ok(); ++shard) {
      bytes += BytesOf(gathered.rows.emplace_back(MakeRow(expansion, candidate, shard)));
      fits = CheckListedBytes(matrix, bytes);
    }
    gathered.count += shards;
  }));
  // If there are too many rows, the caller reports that instead.
  if (gathered.count <= most) RETURN_IF_ERROR(fits);
  return gathered;
}

plan::Coordinates KeyOf(const Expansion& expansion, const Candidate& candidate) {
  if (candidate.point.empty()) {
    return Mapped(candidate.written->json->object().members,
                  [](const Cell& it) { return std::pair(it.name, CellText(it.value)); });
  }
  plan::Coordinates key;
  for (size_t axis = 0; axis < expansion.matrix().axes.size(); ++axis) {
    key.emplace_back(expansion.axes()[axis]->name, expansion.ValueOf(candidate, axis).name);
  }
  return key;
}

std::string DescribeKey(const plan::Coordinates& key) {
  return absl::StrJoin(key, ", ", absl::PairFormatter("="));
}

std::string MatrixJson(std::span<const Row> rows) {
  return OneLineJson(
      Value::Of(expr::Object{{{"include", Value::Of(expr::Array{Mapped(rows, RowValue)})}}}));
}

Value RowValue(const Row& row) { return Value::Of(expr::Object{row.cells}); }

Value ValueOf(const filter::Setting& setting) {
  return std::visit(absl::Overload{
                        [](const std::string& text) { return Value::String(text); },
                        [](double number) { return Value::Number(number); },
                        [](bool flag) { return Value::Boolean(flag); },
                        [](const filter::Json& json) { return *expr::ParseJson(json.text); },
                    },
                    setting.value)
      .At(setting.location);
}

std::string OneLineJson(const Value& value) {
  if (value.is_array())
    return absl::StrCat("[", JoinMapped(value.array().items, ", ", OneLineJson), "]");
  if (value.is_object()) {
    const auto member = [](const Cell& it) {
      return absl::StrCat(JsonString(it.name), ": ", OneLineJson(it.value));
    };
    return absl::StrCat("{", JoinMapped(value.object().members, ", ", member), "}");
  }
  if (value.is_string()) return JsonString(value.string());
  if (value.is_number()) return JsonNumber(value.number());
  return value.is_null() ? "null" : expr::ToText(value);
}

std::string CellText(const Value& value) {
  if (value.is_array()) return JoinMapped(value.array().items, ", ", CellText);
  return value.is_string() ? value.string() : OneLineJson(value);
}

}  // namespace muster::catalog

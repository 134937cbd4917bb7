#include "lib/catalog/rows.h"

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <utility>
#include <variant>
#include <vector>

#include "absl/functional/overload.h"
#include "absl/status/statusor.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "lib/base/containers.h"
#include "lib/base/escape.h"
#include "lib/base/status_macros.h"
#include "lib/base/wording.h"
#include "lib/catalog/catalog.h"
#include "lib/catalog/expansion.h"
#include "lib/catalog/occasion.h"
#include "lib/filter/rules.h"
#include "lib/plan/job.h"

namespace muster::catalog {
namespace {

using CellValue = decltype(Cell::value);

std::optional<Cell> CellOf(const Column& column, const Row& row, const Expansion& expansion,
                           const Candidate& candidate) {
  if (column.from == kTargetOs)
    return Cell{column.name, expansion.occasion().target_os, row.location};
  for (size_t axis = 0; axis < expansion.axes().size(); ++axis) {
    if (expansion.axes()[axis]->name != column.from) continue;
    const AxisValue& value = expansion.ValueOf(candidate, axis);
    return Cell{column.name, column.ignore_labels ? value.name : value.printed(), value.location};
  }
  const filter::Setting* setting =
      expansion.SettingOf(candidate, column.from.empty() ? column.name : column.from);
  if (setting == nullptr) return std::nullopt;
  Cell cell{column.name,
            std::visit([](const auto& value) { return CellValue(value); }, setting->value),
            setting->location};
  if (column.from == kRunner)
    cell.value = row.runner.size() == 1 ? CellValue(row.runner[0]) : CellValue(row.runner);
  return cell;
}

std::string CellJson(const Cell& cell) {
  if (const auto* text = std::get_if<std::string>(&cell.value)) return JsonString(*text);
  const auto* list = std::get_if<std::vector<std::string>>(&cell.value);
  if (list == nullptr) return CellText(cell);
  return absl::StrCat("[", JoinMapped(*list, ", ", JsonString), "]");
}

std::string RowJson(const Row& row) {
  const auto member = [](const Cell& cell) {
    return absl::StrCat(JsonString(cell.name), ": ", CellJson(cell));
  };
  return absl::StrCat("{", JoinMapped(row.cells, ", ", member), "}");
}

size_t BytesOf(const Row& row) {
  size_t bytes = 0;
  const auto add = [&](const std::string& text) { bytes += sizeof(std::string) + text.size(); };
  for (const auto& [axis, value] : row.key.axes) bytes += axis.size() + value.size();
  std::ranges::for_each(row.runner, add);
  for (const Cell& cell : row.cells) {
    add(cell.name);
    if (const auto* text = std::get_if<std::string>(&cell.value)) bytes += text->size();
    if (const auto* list = std::get_if<std::vector<std::string>>(&cell.value))
      std::ranges::for_each(*list, add);
  }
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
                  .target_os = expansion.occasion().target_os},
          .location = candidate.written != nullptr ? candidate.written->location : matrix.location};
  for (size_t axis = matrix.axes.size(); axis < expansion.axes().size(); ++axis) {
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
  for (const Column& column : matrix.columns) {
    if (std::optional<Cell> cell = CellOf(column, row, expansion, candidate))
      row.cells.push_back(*std::move(cell));
  }
  if (const int shards = ShardsOf(expansion, candidate); shards > 1) {
    row.key.shard = shard;
    row.key.shards = shards;
    row.cells.push_back({std::string(kShard), static_cast<double>(shard), row.location});
    row.cells.push_back({std::string(kShards), static_cast<double>(shards), row.location});
  }
  return row;
}

absl::StatusOr<Gathered> GatherRows(const Catalog& catalog, const Matrix& matrix,
                                    const Occasion& occasion, int64_t most) {
  Gathered gathered;
  size_t bytes = 0;
  absl::Status fits;
  Expansion expansion(catalog, matrix, occasion);
  RETURN_IF_ERROR(expansion.ForEachCandidate([&](const Candidate& candidate) {
    if (candidate.decision.removed()) return;
    const int shards = ShardsOf(expansion, candidate);
    for (int shard = 1; shard <= shards && gathered.count + shard <= most && fits.ok(); ++shard) {
      bytes += BytesOf(gathered.rows.emplace_back(MakeRow(expansion, candidate, shard)));
      fits = CheckListedBytes(matrix, bytes);
    }
    gathered.count += shards;
  }));
  // Too many rows are for the caller to report.
  if (gathered.count <= most) RETURN_IF_ERROR(fits);
  return gathered;
}

plan::Coordinates KeyOf(const Expansion& expansion, const Candidate& candidate) {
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
  return absl::StrCat("{\"include\": [", JoinMapped(rows, ", ", RowJson), "]}");
}

std::string CellText(const Cell& cell) {
  return std::visit(
      absl::Overload{
          [](const std::string& text) { return text; },
          [](double number) { return JsonNumber(number); },
          [](bool flag) { return std::string(flag ? "true" : "false"); },
          [](const std::vector<std::string>& list) { return absl::StrJoin(list, ", "); },
      },
      cell.value);
}

}  // namespace muster::catalog

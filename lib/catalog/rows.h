// Builds the rows that gather prints for a catalog matrix, and formats them as JSON or text.

#ifndef MUSTER_LIB_CATALOG_ROWS_H_
#define MUSTER_LIB_CATALOG_ROWS_H_

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <variant>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "lib/base/source.h"
#include "lib/catalog/catalog.h"
#include "lib/catalog/expansion.h"
#include "lib/plan/job.h"

namespace muster::catalog {

// One key of a row, as gather prints it. Its origin is the value or the setting that it prints.
using Cell = expr::Object::Member;

// A job of a catalog matrix.
struct Row {
  plan::CatalogKey key;
  std::vector<Cell> cells;
  std::vector<std::string> runner;  // Labels; empty if the catalog gives none.
  std::optional<int> timeout_minutes;
  Location timeout_location;
  Location location;
};

// How many jobs a matrix has, and the first of them.
struct Gathered {
  int64_t count = 0;
  std::vector<Row> rows;
};

// The most that the rows or reasons of one matrix may take in memory.
inline constexpr size_t kMaxListedMebibytes = 128;

// Fails if `bytes` is over that limit.
absl::Status CheckListedBytes(const Matrix& matrix, size_t bytes);

// Counts all of the rows that the rules leave, and keeps the first `most`.
absl::StatusOr<Gathered> GatherRows(const Catalog& catalog, const Matrix& matrix,
                                    const MatrixScenario& scenario, int64_t most);

// Returns how many jobs a row becomes.
int ShardsOf(const Expansion& expansion, const Candidate& candidate);

// `shard` counts from 1.
Row MakeRow(const Expansion& expansion, const Candidate& candidate, int shard);

// Returns the row's value on each axis of its matrix.
plan::Coordinates KeyOf(const Expansion& expansion, const Candidate& candidate);

// Returns text such as "model=dl3, backend=portable".
std::string DescribeKey(const plan::Coordinates& key);

// Returns GitHub's {"include": [...]} on one line, spaced as Python's json.dumps does.
std::string MatrixJson(std::span<const Row> rows);

// Returns a row as the `matrix` context of a workflow sees it.
expr::Value RowValue(const Row& row);

expr::Value ValueOf(const filter::Setting& setting);

// Returns JSON that is spaced as Python's json.dumps does.
std::string OneLineJson(const expr::Value& value);

// Formats a value for people: as in JSON, but with no quotes or brackets around it.
std::string CellText(const expr::Value& value);

}  // namespace muster::catalog

#endif  // MUSTER_LIB_CATALOG_ROWS_H_

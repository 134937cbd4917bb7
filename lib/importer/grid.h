// Finds the axes behind a list of rows, and short selectors for sets of those rows.

#ifndef MUSTER_LIB_IMPORTER_GRID_H_
#define MUSTER_LIB_IMPORTER_GRID_H_

#include <cstddef>
#include <optional>
#include <set>
#include <span>
#include <string>
#include <vector>

#include "absl/functional/function_ref.h"
#include "lib/expr/value.h"

namespace muster::importer {

struct Grid {
  using Point = std::vector<size_t>;  // The position of a value on each axis.
  // The points with one of these positions on each axis. An empty set stands for any.
  using Box = std::vector<std::set<size_t>>;

  // Returns nullopt if the rows are too few of their values' combinations, or if two are equal.
  static std::optional<Grid> Of(std::span<const expr::Value> rows);

  // Returns boxes that hold the rows that are `wanted`, by their positions, and no other row.
  std::vector<Box> Cover(absl::FunctionRef<bool(size_t)> wanted) const;

  std::vector<std::string> keys;  // These tell the rows apart. The last changes fastest.
  std::vector<std::vector<expr::Value>> values;
  std::vector<Point> points;  // One for each row.
  size_t written = 0;         // The rows before this one are not in the order of the product.
  std::vector<Box> missing;   // The combinations that are no row.
};

}  // namespace muster::importer

#endif  // MUSTER_LIB_IMPORTER_GRID_H_

#ifndef MUSTER_LIB_CATALOG_COVERING_H_
#define MUSTER_LIB_CATALOG_COVERING_H_

#include <cstddef>
#include <span>
#include <vector>

#include "absl/status/statusor.h"

namespace muster::catalog {

// The rows that a sample chooses from, as a position on each axis.
struct Population {
  void Add(std::span<const int> row, bool is_pinned);
  size_t size() const { return pinned.size(); }
  std::span<const int> Row(size_t row) const {
    return std::span(cells).subspan(row * width, width);
  }

  size_t width = 0;
  std::vector<int> cells;
  std::vector<bool> pinned;  // By row: whether it stays in any case.
  bool overflowed = false;
};

// For each row, whether it stays. Those that do hold every combination of `strength` values that
// any row holds.
//
// Rows are check names, so the result must never change: it rests on whole numbers, a generator
// that the standard defines and a count of work, not a clock.
absl::StatusOr<std::vector<bool>> Cover(const Population& population, int strength);

}  // namespace muster::catalog

#endif  // MUSTER_LIB_CATALOG_COVERING_H_

// Chooses the rows of a catalog's sample: a small covering array, as in pairwise testing.

#ifndef MUSTER_LIB_CATALOG_COVERING_H_
#define MUSTER_LIB_CATALOG_COVERING_H_

#include <cstddef>
#include <mutex>
#include <span>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/hash/hash.h"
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

// Returns whether each row stays in the sample. The rows that stay include every combination of
// `strength` values that any row has.
//
// Rows become check names, so the result must never change. It depends only on integers, a random
// generator that the C++ standard defines and a count of steps, never on a clock.
absl::StatusOr<std::vector<bool>> Cover(const Population& population, int strength);

// Caches the results of Cover, since most scenarios ask for the same ones. Threads may share it.
class Sampler {
 public:
  absl::StatusOr<std::vector<bool>> Choose(const Population& population, int strength) {
    const std::scoped_lock lock(mutex_);
    const auto [found, is_new] = samples_.try_emplace(absl::HashOf(
        population.cells, population.pinned, population.width, population.overflowed, strength));
    if (is_new) found->second = Cover(population, strength);
    return found->second;
  }

 private:
  std::mutex mutex_;
  absl::flat_hash_map<size_t, absl::StatusOr<std::vector<bool>>> samples_;
};

}  // namespace muster::catalog

#endif  // MUSTER_LIB_CATALOG_COVERING_H_

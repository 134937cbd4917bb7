#ifndef MUSTER_LIB_CATALOG_SAMPLER_H_
#define MUSTER_LIB_CATALOG_SAMPLER_H_

#include <cstddef>
#include <mutex>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/hash/hash.h"
#include "absl/status/statusor.h"
#include "lib/catalog/covering.h"

namespace muster::catalog {

// Remembers samples, since most scenarios ask for the same ones. Threads may share it.
class Sampler {
 public:
  // As Cover.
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

#endif  // MUSTER_LIB_CATALOG_SAMPLER_H_

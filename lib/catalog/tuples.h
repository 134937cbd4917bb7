#ifndef MUSTER_LIB_CATALOG_TUPLES_H_
#define MUSTER_LIB_CATALOG_TUPLES_H_

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "lib/catalog/covering.h"

namespace muster::catalog {

// Numbers the combinations of some values of a population's rows. A group is a choice of axes, and
// a row has one combination in each.
class Tuples {
 public:
  // Nothing if there are too many.
  static std::optional<Tuples> In(const Population& population, int strength);

  int size() const { return static_cast<int>(holders_.size()); }
  // By group.
  std::vector<int> Of(size_t row) const;
  // Some of the rows that hold a combination. Empty if none does.
  std::span<const int> RowsWith(int tuple) const { return holders_[tuple]; }
  // The row that differs from this one just by holding the combination, if there is one.
  std::optional<int> Edited(int row, int tuple) const;
  // No cover has fewer rows than this.
  size_t MostInOneGroup() const;

 private:
  struct Group {
    std::vector<int> axes;
    int first = 0;
    int size = 1;
  };

  explicit Tuples(const Population& population) : population_(&population) {}
  bool AddGroups(std::vector<int>& axes, int strength);
  int64_t CodeOf(std::span<const int> row) const;

  const Population* population_;
  std::vector<int> sizes_;  // By axis.
  std::vector<Group> groups_;
  std::vector<std::vector<int>> holders_;
  absl::flat_hash_map<int64_t, int> rows_;  // By their codes.
};

}  // namespace muster::catalog

#endif  // MUSTER_LIB_CATALOG_TUPLES_H_

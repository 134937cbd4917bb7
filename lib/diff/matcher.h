// Pairs the items of two lists, by one key after another.

#ifndef MUSTER_LIB_DIFF_MATCHER_H_
#define MUSTER_LIB_DIFF_MATCHER_H_

#include <algorithm>
#include <array>
#include <cstddef>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/functional/function_ref.h"
#include "lib/base/containers.h"

namespace muster::diff {

template <typename Item>
class Matcher {
 public:
  struct Result {
    std::vector<std::pair<Item, Item>> pairs;  // In the order of the second list.
    std::vector<Item> only_before;
    std::vector<Item> only_after;
  };
  enum class Ties { kInOrder, kLeftUnpaired };

  Matcher(std::vector<Item> before, std::vector<Item> after)
      : items_{std::move(before), std::move(after)},
        partners_{Partners(items_[0].size()), Partners(items_[1].size())} {}

  // Side 0 is the first list, and side 1 the second.
  const std::vector<Item>& items(size_t side) const { return items_[side]; }
  bool IsPaired(size_t side, size_t position) const {
    return partners_[side][position].has_value();
  }

  void Pair(size_t before, size_t after) {
    partners_[0][before] = after;
    partners_[1][after] = before;
  }

  // Pairs the items that are still free and have the same key. An empty key matches nothing.
  void PairBy(absl::FunctionRef<std::string(const Item&)> key, Ties ties = Ties::kInOrder) {
    if (!Contains(partners_[0], std::nullopt) || !Contains(partners_[1], std::nullopt)) return;
    absl::flat_hash_map<std::string, std::array<std::vector<size_t>, 2>> alike;
    for (const size_t side : {0, 1}) {
      for (size_t i = 0; i < items_[side].size(); ++i) {
        if (!IsPaired(side, i)) alike[key(items_[side][i])][side].push_back(i);
      }
    }
    alike.erase("");
    for (const auto& [text, sides] : alike) {
      if (ties == Ties::kLeftUnpaired && sides[0].size() + sides[1].size() != 2) continue;
      for (size_t i = 0; i < std::min(sides[0].size(), sides[1].size()); ++i)
        Pair(sides[0][i], sides[1][i]);
    }
  }

  // Whether the paired items have the same order in both lists.
  bool KeepsOrder() const {
    Partners paired = partners_[1];
    std::erase(paired, std::nullopt);
    return std::ranges::is_sorted(paired);
  }

  Result Finish() const {
    Result result;
    for (size_t i = 0; i < items_[0].size(); ++i) {
      if (!IsPaired(0, i)) result.only_before.push_back(items_[0][i]);
    }
    for (size_t i = 0; i < items_[1].size(); ++i) {
      if (const std::optional<size_t>& partner = partners_[1][i]) {
        result.pairs.emplace_back(items_[0][*partner], items_[1][i]);
      } else {
        result.only_after.push_back(items_[1][i]);
      }
    }
    return result;
  }

 private:
  using Partners = std::vector<std::optional<size_t>>;

  std::array<std::vector<Item>, 2> items_;
  std::array<Partners, 2> partners_;
};

}  // namespace muster::diff

#endif  // MUSTER_LIB_DIFF_MATCHER_H_

// Small numbers that stand for values, conditions and sequences of them.

#ifndef MUSTER_LIB_EVALUATE_NUMBERING_H_
#define MUSTER_LIB_EVALUATE_NUMBERING_H_

#include <cstddef>
#include <cstdint>
#include <utility>

#include "absl/container/flat_hash_map.h"
#include "lib/expr/unknown.h"
#include "lib/expr/value.h"
#include "lib/logic/condition.h"

namespace muster::evaluate {

// Two things get one number only if nothing at all tells them apart.
class Numbering {
 public:
  // Values that differ only in their origins have one hash, so each `group` is kept apart.
  int64_t Of(int group, const expr::Value& value);

  // Also replaces the condition by the first of its like, so that comparing what is built on it
  // need not look inside.
  int64_t Of(expr::Condition& condition);

  // For a sequence, and one more item.
  int64_t Pair(int64_t first, int64_t second) {
    return pairs_.try_emplace({first, second}, next_++).first->second;
  }

 private:
  struct Key {
    template <typename State>
    friend State AbslHashValue(State state, const Key& key) {
      return State::combine(std::move(state), key.group, key.hash);
    }
    bool operator==(const Key& other) const {
      return group == other.group && hash == other.hash && expr::Identical(value, other.value) &&
             logic::Comparer(/*details=*/true).Same(condition, other.condition);
    }

    int group = -1;
    size_t hash = 0;
    expr::Value value;
    expr::Condition condition;
  };

  int64_t next_ = 2;  // After false and true.
  absl::flat_hash_map<Key, int64_t> numbers_;
  absl::flat_hash_map<std::pair<int64_t, int64_t>, int64_t> pairs_;
};

inline int64_t Numbering::Of(int group, const expr::Value& value) {
  return numbers_.try_emplace({group, expr::HashOf(value), value}, next_++).first->second;
}

inline int64_t Numbering::Of(expr::Condition& condition) {
  if (condition.known()) return condition.is_true() ? 1 : 0;
  const auto& [key, number] =
      *numbers_.try_emplace({.hash = condition.hash(), .condition = condition}, next_++).first;
  condition = key.condition;
  return number;
}

}  // namespace muster::evaluate

#endif  // MUSTER_LIB_EVALUATE_NUMBERING_H_

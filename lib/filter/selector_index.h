#ifndef MUSTER_LIB_FILTER_SELECTOR_INDEX_H_
#define MUSTER_LIB_FILTER_SELECTOR_INDEX_H_

#include <bit>
#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "lib/filter/selector.h"

namespace muster::filter {

// Matches a row against many selectors at once.
//
// Patterns are matched against each value once, beforehand, which gives every value a bit for each
// selector. A row then costs a few machine words for each dimension and 64 selectors.
class SelectorIndex {
 public:
  // Selectors are known by their position in `selectors`.
  SelectorIndex(const Space& space, std::span<const Selector* const> selectors);

  // Makes `point` the row that the calls below speak of.
  void MoveTo(Point point);

  bool Picks(size_t selector) const;

  // Calls `visit` with each of the first `count` selectors that picks the row, in order.
  template <typename Visit>
  void ForEachPick(size_t count, Visit visit) const {
    for (size_t word = 0; word * kWordBits < count; ++word) {
      for (Word bits = matched_[word]; bits != 0; bits &= bits - 1) {
        const size_t selector = word * kWordBits + std::countr_zero(bits);
        if (selector >= count) return;
        if (exceptions_[selector].empty() || Picks(selector)) visit(selector);
      }
    }
  }

 private:
  using Word = uint64_t;
  using Bits = std::vector<Word>;
  static constexpr size_t kWordBits = 64;

  struct ValueBits {
    Bits allowed;  // The selectors that this value does not rule out.
    Bits tagged;   // Those for which it has a wanted tag; empty if it has no tags.
  };

  void Index(const Space& space, const Selector& selector, size_t bit);

  std::vector<std::vector<ValueBits>> values_;  // By dimension, then value.
  std::vector<std::vector<size_t>> exceptions_;
  Bits wants_no_tag_;
  Bits matched_;  // For the current row, before exceptions.
};

}  // namespace muster::filter

#endif  // MUSTER_LIB_FILTER_SELECTOR_INDEX_H_

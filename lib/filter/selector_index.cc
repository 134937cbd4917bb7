#include "lib/filter/selector_index.h"

#include <algorithm>
#include <functional>

namespace muster::filter {

SelectorIndex::SelectorIndex(const Space& space, std::span<const Selector* const> selectors) {
  // Exceptions are selectors too, and take the bits after the given ones.
  std::vector<const Selector*> all(selectors.begin(), selectors.end());
  for (size_t next = 0; next < all.size(); ++next) {
    std::vector<size_t>& own = exceptions_.emplace_back();
    for (const Selector& exception : all[next]->exceptions) {
      own.push_back(all.size());
      all.push_back(&exception);
    }
  }
  wants_no_tag_.resize((all.size() + kWordBits - 1) / kWordBits);
  for (const Dimension& dimension : space) {
    std::vector<ValueBits>& bits = values_.emplace_back();
    for (const Dimension::Value& value : dimension.values) {
      bits.push_back({wants_no_tag_, value.tags.empty() ? Bits() : wants_no_tag_});
    }
  }
  for (size_t bit = 0; bit < all.size(); ++bit) {
    if (all[bit]->AppliesTo(space)) Index(space, *all[bit], bit);
  }
}

void SelectorIndex::Index(const Space& space, const Selector& selector, size_t bit) {
  const auto set = [bit](Bits& bits) { bits[bit / kWordBits] |= Word{1} << bit % kWordBits; };
  if (!HasPlainPattern(selector.tags)) set(wants_no_tag_);
  for (size_t d = 0; d < space.size(); ++d) {
    std::vector<const Patterns*> constraints;
    for (const Selector::Term& term : selector.terms) {
      if (term.dimension == space[d].name) constraints.push_back(&term.patterns);
    }
    for (size_t v = 0; v < space[d].values.size(); ++v) {
      const Dimension::Value& value = space[d].values[v];
      const auto met = [&](const Patterns* patterns) { return Matches(*patterns, value.name); };
      if (std::ranges::all_of(constraints, met) && !AnyFitsNegated(selector.tags, value.tags)) {
        set(values_[d][v].allowed);
      }
      if (AnyFitsPlain(selector.tags, value.tags)) set(values_[d][v].tagged);
    }
  }
}

void SelectorIndex::MoveTo(Point point) {
  matched_ = wants_no_tag_;
  for (size_t d = 0; d < point.size(); ++d) {
    const Bits& tagged = values_[d][point[d]].tagged;
    std::ranges::transform(tagged, matched_, matched_.begin(), std::bit_or());
  }
  for (size_t d = 0; d < point.size(); ++d) {
    const Bits& allowed = values_[d][point[d]].allowed;
    std::ranges::transform(allowed, matched_, matched_.begin(), std::bit_and());
  }
}

bool SelectorIndex::Picks(size_t selector) const {
  return (matched_[selector / kWordBits] >> selector % kWordBits & 1) != 0 &&
         std::ranges::none_of(exceptions_[selector], [&](size_t other) { return Picks(other); });
}

}  // namespace muster::filter

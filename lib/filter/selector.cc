#include "lib/filter/selector.h"

#include <algorithm>

#include "lib/base/containers.h"

namespace muster::filter {

bool Selector::AppliesTo(const Space& space) const {
  const auto is_in_space = [&](const Term& term) {
    return FindByName(space, term.dimension) != nullptr;
  };
  const auto carries_a_tag = [&](const Dimension& dimension) {
    return std::ranges::any_of(dimension.values, [&](const Dimension::Value& value) {
      return AnyFitsPlain(tags, value.tags) || AnyFitsNegated(tags, value.tags);
    });
  };
  return std::ranges::all_of(terms, is_in_space) &&
         (tags.empty() || std::ranges::any_of(space, carries_a_tag));
}

}  // namespace muster::filter

// The bounded search for values that make a condition hold.

#ifndef MUSTER_LIB_LOGIC_SEARCH_H_
#define MUSTER_LIB_LOGIC_SEARCH_H_

#include <cstddef>
#include <limits>
#include <optional>
#include <vector>

#include "lib/logic/condition.h"

namespace muster::logic {

// If the search gave up, neither member is set.
struct SearchResult {
  bool impossible = false;
  std::optional<std::vector<Condition>> example;  // Empty unless it was asked for.
};

struct SearchOptions {
  bool wants_example = false;
  // A conjunction with more atoms that stands within another is taken to be able to hold.
  size_t largest_conjunction = std::numeric_limits<size_t>::max();
};

SearchResult Search(const Condition& condition, const SearchOptions& options = {});

}  // namespace muster::logic

#endif  // MUSTER_LIB_LOGIC_SEARCH_H_

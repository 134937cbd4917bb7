// The bounded search for values that make a condition hold.

#ifndef MUSTER_LIB_LOGIC_SEARCH_H_
#define MUSTER_LIB_LOGIC_SEARCH_H_

#include <optional>
#include <vector>

#include "lib/logic/condition.h"

namespace muster::logic {

// If the search gave up, neither member is set.
struct SearchResult {
  bool impossible = false;
  std::optional<std::vector<Condition>> example;  // Empty unless it was asked for.
};

SearchResult Search(const Condition& condition, bool wants_example = false);

}  // namespace muster::logic

#endif  // MUSTER_LIB_LOGIC_SEARCH_H_

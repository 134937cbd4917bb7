#ifndef MUSTER_LIB_FILTER_SELECTOR_H_
#define MUSTER_LIB_FILTER_SELECTOR_H_

#include <span>
#include <string>
#include <vector>

#include "lib/base/source.h"
#include "lib/filter/pattern.h"

namespace muster::filter {

// Something in which rows differ: an axis, but also the event or the target OS.
struct Dimension {
  struct Value {
    std::string name;
    std::vector<std::string> tags;
  };

  std::string name;
  std::vector<Value> values;
};

using Space = std::vector<Dimension>;

// A row: for each dimension of a space, the index of a value.
using Point = std::span<const int>;

// Picks the rows that match every term and the tags, and that no exception picks.
struct Selector {
  struct Term {
    std::string dimension;
    Patterns patterns;
    Location location;
  };

  bool empty() const { return terms.empty() && tags.empty() && exceptions.empty(); }

  // False if the space lacks a dimension that this names, or carries none of its tags. Such a
  // selector is about other matrices, and picks nothing here even if it only negates.
  bool AppliesTo(const Space& space) const;

  std::vector<Term> terms;
  Patterns tags;
  std::vector<Selector> exceptions;
};

}  // namespace muster::filter

#endif  // MUSTER_LIB_FILTER_SELECTOR_H_

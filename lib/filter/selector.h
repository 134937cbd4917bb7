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
//
// It applies only to a matrix that has each dimension that it names, and carries one of its tags.
// Elsewhere it picks nothing, even if it only negates.
struct Selector {
  struct Term {
    std::string dimension;
    Patterns patterns;
    Location location;
  };

  bool empty() const { return terms.empty() && tags.empty() && exceptions.empty(); }

  std::vector<Term> terms;
  Patterns tags;
  std::vector<Selector> exceptions;
};

}  // namespace muster::filter

#endif  // MUSTER_LIB_FILTER_SELECTOR_H_

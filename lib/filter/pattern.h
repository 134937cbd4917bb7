#ifndef MUSTER_LIB_FILTER_PATTERN_H_
#define MUSTER_LIB_FILTER_PATTERN_H_

#include <string>
#include <string_view>
#include <vector>

#include "lib/base/source.h"

namespace muster::filter {

// A name, or a glob with `*` and `?`. A leading `!` negates it.
struct Pattern {
  static Pattern Parse(std::string_view text, Location location = {});

  bool has_wildcard() const;

  // Whether `name` fits the glob, negated or not.
  bool Fits(std::string_view name) const;

  std::string glob;
  bool negated = false;
  Location location;
};

using Patterns = std::vector<Pattern>;

bool HasPlainPattern(const Patterns& patterns);

// True if `name` fits a plain pattern, or there is none, and fits no negated pattern.
bool Matches(const Patterns& patterns, const std::string& name);

}  // namespace muster::filter

#endif  // MUSTER_LIB_FILTER_PATTERN_H_

#include "lib/filter/pattern.h"

#include <algorithm>
#include <optional>
#include <utility>

#include "absl/strings/strip.h"
#include "lib/base/unicode.h"

namespace muster::filter {

Pattern Pattern::Parse(std::string_view text, Location location) {
  const bool negated = absl::ConsumePrefix(&text, "!");
  return {std::string(text), negated, location};
}

bool Pattern::has_wildcard() const { return glob.find_first_of("*?") != std::string::npos; }

bool Pattern::Fits(std::string_view name) const {
  // Only the latest star ever needs to take more, so there is no deep backtracking.
  std::optional<std::string_view> after_star;
  std::string_view name_at_star;
  std::string_view rest = glob;
  while (!name.empty()) {
    if (absl::ConsumePrefix(&rest, "*")) {
      after_star = rest;
      name_at_star = name;
    } else if (absl::ConsumePrefix(&rest, "?")) {
      ConsumeCodePoint(name);
    } else if (rest.starts_with(name.front())) {
      rest.remove_prefix(1);
      name.remove_prefix(1);
    } else if (after_star) {
      ConsumeCodePoint(name_at_star);
      name = name_at_star;
      rest = *after_star;
    } else {
      return false;
    }
  }
  return rest.find_first_not_of('*') == std::string_view::npos;
}

bool HasPlainPattern(const Patterns& patterns) {
  return !std::ranges::all_of(patterns, &Pattern::negated);
}

bool Matches(const Patterns& patterns, const std::string& name) {
  const auto any_fits = [&](bool negated) {
    return std::ranges::any_of(
        patterns, [&](const Pattern& it) { return it.negated == negated && it.Fits(name); });
  };
  return (!HasPlainPattern(patterns) || any_fits(false)) && !any_fits(true);
}

}  // namespace muster::filter

#include "lib/filter/pattern.h"

#include <algorithm>
#include <optional>
#include <utility>

#include "absl/strings/strip.h"
#include "lib/base/unicode.h"

namespace muster::filter {
namespace {

bool AnyFits(const Patterns& patterns, bool negated, std::span<const std::string> names) {
  return std::ranges::any_of(patterns, [&](const Pattern& pattern) {
    return pattern.negated == negated &&
           std::ranges::any_of(names, [&](const std::string& name) { return pattern.Fits(name); });
  });
}

}  // namespace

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

bool AnyFitsPlain(const Patterns& patterns, std::span<const std::string> names) {
  return AnyFits(patterns, /*negated=*/false, names);
}

bool AnyFitsNegated(const Patterns& patterns, std::span<const std::string> names) {
  return AnyFits(patterns, /*negated=*/true, names);
}

bool Matches(const Patterns& patterns, const std::string& name) {
  const std::span names(&name, 1);
  return (!HasPlainPattern(patterns) || AnyFitsPlain(patterns, names)) &&
         !AnyFitsNegated(patterns, names);
}

}  // namespace muster::filter

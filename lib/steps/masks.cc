#include "lib/steps/masks.h"

#include <algorithm>
#include <array>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "lib/expr/describe.h"
#include "lib/expr/source.h"
#include "lib/expr/unknown.h"
#include "lib/expr/value.h"
#include "re2/re2.h"

namespace muster::steps {
namespace {

using expr::Condition;
using expr::Value;

expr::Source SourceNamed(std::string name, const Location& location) {
  thread_local const auto none = std::make_shared<const expr::InputDigests>();
  return {.name = std::move(name),
          .location = location,
          .input_digests = none,
          .kind = expr::Source::Kind::kStep};
}

}  // namespace

expr::Value AtRunTime(std::string name, const Location& location) {
  return expr::NewUnknown(SourceNamed(std::move(name), location), expr::Unknown::Type::kScalar);
}

expr::Value ContextAtRunTime(std::string name, const Location& location) {
  return expr::NewUnknownContext(SourceNamed(std::move(name), location), expr::Unknown::Type::kAny);
}

std::optional<expr::InputDigests> InputDigestsOf(const expr::Value& value) {
  std::optional<expr::InputDigests> all;
  for (const auto& source : expr::SourcesOf(value)) {
    if (source->input_digests == nullptr) continue;
    if (!all) all.emplace();
    all->insert(source->input_digests->begin(), source->input_digests->end());
  }
  return all;
}

namespace {

// The runner masks each line by itself too, without the blanks around it.
bool HoldsLineOf(std::string_view text, std::string_view masked) {
  const std::vector<std::string_view> lines =
      absl::StrSplit(masked, absl::ByAnyChar("\r\n"), absl::SkipWhitespace());
  return std::ranges::any_of(lines, [&](std::string_view line) {
    return absl::StrContains(text, absl::StripAsciiWhitespace(line));
  });
}

Condition Holds(const Value& text, const Value& masked) {
  if (!text.is_unknown() && !masked.is_unknown())
    return HoldsLineOf(expr::ToText(text), expr::ToText(masked));
  if (IsSecret(masked) || expr::Display(text).empty() || expr::Display(masked).empty())
    return false;
  const auto each = [&](const Value& it) {
    return expr::FromCondition(text.is_unknown() ? Holds(it, masked) : Holds(text, it));
  };
  if (const std::optional<Value> mapped = expr::MapChoice(text.is_unknown() ? text : masked, each))
    return expr::Truth(*mapped);
  // The last operand marks the output as one that steps decide.
  const std::string name =
      absl::StrCat("whether ", expr::Describe(text), " holds ", expr::Describe(masked));
  return expr::Truth(expr::Derive(expr::Unknown::Kind::kNamed, name,
                                  std::array{text, masked, AtRunTime(name, {})},
                                  expr::Unknown::Type::kBoolean));
}

}  // namespace

bool IsSecret(const Value& value) {
  static const LazyRE2 kSecret = {R"((?i)secrets\.[\w-]+|github\.token)"};
  return value.is_unknown() && RE2::FullMatch(expr::Describe(value), *kSecret);
}

bool MentionsMasking(std::string_view text) {
  static const LazyRE2 kMask = {R"((?i)add-mask|\bsetSecret\()"};
  return RE2::PartialMatch(text, *kMask);
}

Value AsSent(const Value& output, std::span<const Mask> masks) {
  Value text = expr::Stringify(output);
  if (masks.empty()) return text;
  Condition withheld = false;
  for (const Mask& mask : masks) withheld = withheld | (mask.when & Holds(text, mask.value));
  return expr::Choose(withheld, Value::String("").At(text.origin()), text);
}

}  // namespace muster::steps

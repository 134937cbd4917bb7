#include "lib/expr/unknown.h"

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "absl/container/flat_hash_set.h"
#include "absl/functional/function_ref.h"
#include "absl/hash/hash.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "lib/base/containers.h"
#include "lib/base/source.h"
#include "lib/base/unicode.h"
#include "lib/expr/coerce.h"
#include "lib/expr/condition.h"
#include "lib/expr/describe.h"
#include "lib/expr/source.h"
#include "lib/expr/value.h"

namespace muster::expr {
namespace {

using Type = Unknown::Type;

constexpr int kMaxLeaves = 16;
constexpr size_t kMostTermsInText = 64;

void CollectSources(const Value& value, Sources& sources, absl::flat_hash_set<const void*>& seen) {
  if (value.is_array()) {
    for (const Value& item : value.array().items) CollectSources(item, sources, seen);
  } else if (value.is_object() && value.object().rest) {
    CollectSources(*value.object().rest, sources, seen);
  } else if (value.is_object()) {
    for (const auto& member : value.object().members) CollectSources(member.value, sources, seen);
  }
  if (!value.is_unknown() || !seen.insert(&value.unknown()).second) return;
  const Unknown& unknown = value.unknown();
  Append(sources, unknown.sources);
  if (unknown.choice) {
    unknown.choice->when.CollectSources(sources, seen);
    CollectSources(unknown.choice->then, sources, seen);
    CollectSources(unknown.choice->otherwise, sources, seen);
  } else if (unknown.sources.empty()) {
    unknown.truth.CollectSources(sources, seen);
  }
}

Unknown FromSource(Source&& source, Type type) {
  Unknown unknown{.text = source.name, .type = type};
  unknown.sources.push_back(std::make_shared<const Source>(std::move(source)));
  return unknown;
}

bool IsBoolean(const Value& value) {
  return value.is_boolean() || (value.is_unknown() && value.unknown().type == Type::kBoolean);
}

// How many alternatives a value has. More than kMaxLeaves if one of them is unknown.
int CountLeaves(const Value& value) {
  if (!value.is_unknown() || IsBoolean(value)) return value.is_unknown() ? 2 : 1;
  return value.unknown().choice ? value.unknown().choice->leaves : kMaxLeaves + 1;
}

std::string ChoiceText(const Condition& when, const Value& then, const Value& otherwise) {
  if (then.is_unknown() && then.unknown().truth == when) {
    return absl::StrCat("(", Describe(then), " || ", Describe(otherwise), ")");
  }
  return absl::StrCat("case(", when.ToString(kMostTermsInText), ", ", Describe(then), ", ",
                      Describe(otherwise), ")");
}

// Whether what is known of an unknown rules out that it equals a known value.
bool CannotEqual(const Unknown& unknown, const Value& known) {
  if (!known.is_scalar()) return unknown.type != Type::kAny;
  if (unknown.type == Type::kNumeric && std::isnan(ToNumber(known))) return true;
  const bool blank = known.is_null() || (known.is_string() && known.string().empty());
  if (blank && unknown.truth.is_true()) return true;
  return !unknown.prefix.empty() && known.is_string() &&
         !FoldCase(known.string()).starts_with(FoldCase(unknown.prefix));
}

Unknown Derived(std::string text, std::span<const Value> operands, Type type) {
  Unknown unknown{.text = Bounded(std::move(text)), .type = type};
  for (const Value& operand : operands) MergeSources(unknown.sources, SourcesOf(operand));
  return unknown;
}

// Lets an unknown's truth be a term of its own, unless it is sure to be truthy.
Value WithTruth(Unknown&& unknown, bool truthy = false) {
  unknown.truth = truthy ? true : Condition::Term(unknown.text, unknown.sources);
  return Value::Of(std::move(unknown));
}

// Parts of a text, with ${{ }} around the unknown ones.
std::string DisplayAll(std::span<const Value> parts) {
  size_t bytes = 0;
  for (const Value& part : parts) bytes += RoughLength(part);
  std::string text;
  text.reserve(bytes);
  for (const Value& part : parts) {
    if (part.is_string()) {
      text += part.string();
    } else {
      text += part.is_unknown() ? Display(part) : ToText(part);
    }
  }
  return text;
}

std::string AsFormatCall(std::span<const Value> parts) {
  std::string pattern;
  std::string arguments;
  int count = 0;
  for (const Value& part : parts) {
    if (part.is_unknown()) {
      absl::StrAppend(&pattern, "{", count++, "}");
      absl::StrAppend(&arguments, ", ", Describe(part));
    } else {
      pattern += Doubled(Doubled(ToText(part), '{'), '}');
    }
  }
  return absl::StrCat("format('", Doubled(std::move(pattern), '\''), "'", arguments, ")");
}

}  // namespace

std::string Bounded(std::string text) {
  constexpr int kLongest = 4000;
  if (text.size() <= kLongest) return text;
  return absl::StrFormat("%s<digest %x>", Ellipsize(text, kLongest / 8),
                         std::hash<std::string>()(text));
}

Value NewUnknown(Source source, Type type) {
  return WithTruth(FromSource(std::move(source), type));
}

Value NewUnknownText(Source source, std::string prefix) {
  Unknown unknown = FromSource(std::move(source), Type::kScalar);
  unknown.prefix = std::move(prefix);
  return WithTruth(std::move(unknown), /*truthy=*/true);
}

Value NewUnknownContext(Source source, Type property_type) {
  Unknown unknown = FromSource(std::move(source), Type::kAny);
  unknown.property_type = property_type;
  return WithTruth(std::move(unknown));
}

Value Derive(std::string text, std::span<const Value> operands, Type type) {
  return WithTruth(Derived(std::move(text), operands, type));
}

Value FromCondition(const Condition& condition) {
  if (condition.known()) return Value::Boolean(condition.is_true());
  return Value::Of(Unknown{.truth = condition, .type = Type::kBoolean});
}

std::string TextOf(const Unknown& unknown) {
  if (!unknown.text.empty()) return unknown.text;
  std::string text = unknown.truth.ToString(kMostTermsInText);
  if (unknown.truth.is_compound() || absl::StrContains(text, "= "))
    text = absl::StrCat("(", text, ")");
  return Bounded(std::move(text));
}

Value Choose(const Condition& when, const Value& then, const Value& otherwise) {
  if (when.known()) return when.is_true() ? then : otherwise;
  const bool of_booleans = IsBoolean(then) && IsBoolean(otherwise);
  if (then.kind() == otherwise.kind() &&
      (of_booleans ? Truth(then) == Truth(otherwise) : Describe(then) == Describe(otherwise)))
    return then;
  const Condition yes = Truth(then);
  const Condition no = Truth(otherwise);
  const Condition truth = [&] {
    if (no.is_true()) return !when | yes;
    if (yes.is_true() || yes == when) return when | no;
    return no == when ? when & yes : (when & yes) | (!when & no);
  }();
  if (of_booleans) return FromCondition(truth);

  Unknown unknown{
      .text = Bounded(ChoiceText(when, then, otherwise)),
      .truth = truth,
      .type = IsSurelyScalar(then) && IsSurelyScalar(otherwise) ? Type::kScalar : Type::kAny};
  const int leaves = CountLeaves(then) + CountLeaves(otherwise);
  unknown.choice = {when, then, otherwise, std::min(leaves, kMaxLeaves + 1)};
  return Value::Of(std::move(unknown));
}

std::optional<Value> MapChoice(const Value& value,
                               absl::FunctionRef<std::optional<Value>(const Value&)> operation) {
  if (!value.is_unknown() || CountLeaves(value) > kMaxLeaves) return std::nullopt;
  const std::optional<Unknown::Choice>& choice = value.unknown().choice;
  const auto map = [&](const Value& side) {
    return side.is_unknown() ? MapChoice(side, operation) : operation(side);
  };
  const std::optional<Value> then = choice ? map(choice->then) : operation(Value::Boolean(true));
  const std::optional<Value> otherwise =
      choice ? map(choice->otherwise) : operation(Value::Boolean(false));
  if (!then || !otherwise) return std::nullopt;
  return Choose(choice ? choice->when : value.unknown().truth, *then, *otherwise);
}

Condition Truth(const Value& value) {
  return value.is_unknown() ? value.unknown().truth : Condition(IsTruthy(value));
}

Condition Equals(const Value& a, const Value& b) {
  if (a.is_string() && b.is_string()) return EqualsFolded(a.string(), b.string());
  if (!a.is_unknown()) return b.is_unknown() ? Equals(b, a) : Condition(std::is_eq(Compare(a, b)));
  if (!b.is_unknown()) {
    const auto equals_b = [&](const Value& side) { return FromCondition(Equals(side, b)); };
    if (const std::optional<Value> mapped = MapChoice(a, equals_b)) return Truth(*mapped);
    if (CannotEqual(a.unknown(), b)) return false;
  }
  const std::string left = Describe(a);
  const std::string right = Describe(b);
  if (left == right && IsSurelyScalar(a)) return true;
  Sources sources = SourcesOf(a);
  MergeSources(sources, SourcesOf(b));
  return Condition::Term(absl::StrCat(left, " == ", right), std::move(sources),
                         absl::StrCat(left, " != ", right));
}

Value Stringify(const Value& value) {
  if (value.is_string()) return value;
  if (!value.is_unknown()) return Value::Of(ToText(value)).At(value.origin());
  if (std::optional<Value> mapped = MapChoice(value, Stringify)) return *std::move(mapped);
  if (IsSurelyScalar(value) && !IsBoolean(value) && !value.unknown().choice) return value;
  // A falsy value such as 0 or false gives a truthy string.
  return WithTruth(Derived(Describe(value), {&value, 1}, Type::kScalar),
                   value.unknown().truth.is_true());
}

Value Concatenate(std::span<const Value> parts) {
  const auto first_unknown = std::ranges::find_if(parts, &Value::is_unknown);
  std::string prefix = DisplayAll({parts.begin(), first_unknown});
  if (first_unknown == parts.end()) return Value::Of(std::move(prefix));
  const auto has_text = [](const Value& part) {
    return part.is_unknown() ? part.unknown().truth.is_true() : !ToText(part).empty();
  };
  if (std::none_of(first_unknown + 1, parts.end(), std::mem_fn(&Value::is_unknown))) {
    if (prefix.empty() && std::none_of(first_unknown + 1, parts.end(), has_text))
      return Stringify(*first_unknown);
    const auto with = [&](const Value& side) {
      std::vector<Value> settled(parts.begin(), parts.end());
      settled[first_unknown - parts.begin()] = side;
      return Concatenate(settled);
    };
    if (std::optional<Value> mapped = MapChoice(*first_unknown, with)) {
      if (!mapped->is_unknown()) return *std::move(mapped);
      Unknown choice = mapped->unknown();
      choice.display = Bounded(DisplayAll(parts));
      return Value::Of(std::move(choice));
    }
  }
  Unknown joined = Derived(AsFormatCall(parts), parts, Type::kScalar);
  joined.prefix = std::move(prefix);
  joined.display = Bounded(DisplayAll(parts));
  return WithTruth(std::move(joined), std::ranges::any_of(parts, has_text));
}

bool IsSurelyScalar(const Value& value) {
  return value.is_scalar() || (value.is_unknown() && value.unknown().type != Type::kAny);
}

Sources SourcesOf(const Value& value) {
  if (value.is_unknown() && !value.unknown().sources.empty()) return value.unknown().sources;
  Sources all;
  absl::flat_hash_set<const void*> seen;
  CollectSources(value, all, seen);
  Sources distinct;
  MergeSources(distinct, all);
  return distinct;
}

size_t Fingerprint(const Value& value) {
  const Location& origin = value.origin();
  size_t all = absl::HashOf(value.kind(), origin.file, origin.line, origin.column);
  if (value.is_string()) return absl::HashOf(all, value.string());
  if (value.is_scalar()) return absl::HashOf(all, ToNumber(value));
  if (value.is_unknown()) {
    const Unknown& unknown = value.unknown();
    return absl::HashOf(all, unknown.text, unknown.prefix, unknown.display, unknown.type,
                        unknown.truth.Fingerprint(), Fingerprint(SourcesOf(value)));
  }
  if (value.is_array()) {
    for (const Value& item : value.array().items) all = absl::HashOf(all, Fingerprint(item));
    return all;
  }
  for (const auto& [name, member] : value.object().members)
    all = absl::HashOf(all, name, Fingerprint(member));
  return value.object().rest ? absl::HashOf(all, Fingerprint(*value.object().rest)) : all;
}

}  // namespace muster::expr

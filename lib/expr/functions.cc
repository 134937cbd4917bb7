#include "lib/expr/functions.h"

#include <array>
#include <charconv>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <system_error>
#include <utility>
#include <vector>

#include "absl/status/status.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "lib/base/containers.h"
#include "lib/base/status_macros.h"
#include "lib/base/unicode.h"
#include "lib/base/wording.h"
#include "lib/expr/describe.h"
#include "lib/expr/json.h"
#include "lib/expr/parser.h"
#include "lib/expr/unknown.h"
#include "lib/expr/value.h"
#include "lib/logic/variable.h"

namespace muster::expr {

absl::Status SpendText(std::span<const Value> parts, size_t& budget) {
  size_t bytes = 0;
  for (const Value& part : parts) bytes += RoughLength(part);
  if (bytes > budget)
    return absl::ResourceExhaustedError("The maximum allowed memory size was exceeded");
  budget -= bytes;
  return absl::OkStatus();
}

absl::StatusOr<std::vector<FormatPiece>> SplitFormat(std::string_view pattern, size_t arguments) {
  const auto refuse = [&](std::string_view why) {
    return absl::InvalidArgumentError(
        absl::StrCat("The following format string ", why, ": ", Ellipsize(pattern, 200)));
  };
  std::vector<FormatPiece> pieces;
  std::string text;
  for (std::string_view rest = pattern; !rest.empty();) {
    if (rest[0] != '{' && rest[0] != '}') {
      text += rest[0];
      rest.remove_prefix(1);
    } else if (rest.size() > 1 && rest[1] == rest[0]) {
      text += rest[0];
      rest.remove_prefix(2);
    } else {
      uint8_t position = 0;
      const auto [end, error] = std::from_chars(rest.begin() + 1, rest.end(), position);
      if (rest[0] == '}' || error != std::errc() || end == rest.end() || *end != '}')
        return refuse("is invalid");
      if (position >= arguments) return refuse("references more arguments than were supplied");
      pieces.emplace_back(std::exchange(text, ""));
      pieces.emplace_back(size_t{position});
      rest = {end + 1, rest.end()};
    }
  }
  pieces.emplace_back(std::move(text));
  return pieces;
}

namespace {

using Arguments = std::span<const Value>;
using Type = Unknown::Type;

Value TestText(std::string_view name, logic::Test::Kind kind, const Value& text,
               const Value& part) {
  const auto is_container = [](const Value& value) {
    return value.is_array() || value.is_object();
  };
  if (is_container(text) || is_container(part)) return Value::Boolean(false);
  if (part.is_unknown()) return UnknownCall(name, std::array{text, part}, Type::kBoolean);
  return FromCondition(Passes(text, TextTest(kind, ToText(part))));
}

absl::StatusOr<Value> ContainsFunction(Arguments arguments) {
  if (arguments[0].is_array()) {
    const auto equals = [&](const Value& item) { return Equals(item, arguments[1]); };
    return FromCondition(Condition::Any(Mapped(arguments[0].array().items, equals)));
  }
  // The unknown may be an array, in which a number is not searched for as text.
  if (arguments[0].is_unknown() && !IsSurelyScalar(arguments[0]) && !arguments[1].is_string())
    return UnknownCall("contains", arguments, Type::kBoolean);
  return TestText("contains", logic::Test::Kind::kContains, arguments[0], arguments[1]);
}

absl::StatusOr<Value> StartsWith(Arguments arguments) {
  return TestText("startsWith", logic::Test::Kind::kStartsWith, arguments[0], arguments[1]);
}

absl::StatusOr<Value> EndsWith(Arguments arguments) {
  return TestText("endsWith", logic::Test::Kind::kEndsWith, arguments[0], arguments[1]);
}

absl::StatusOr<Value> Join(Arguments arguments) {
  const Value& list = arguments[0];
  if (list.is_unknown()) return UnknownCall("join", arguments, Type::kText);
  if (!list.is_array()) return list.is_scalar() ? Stringify(list) : Value::String("");
  const bool has_separator =
      arguments.size() > 1 && !arguments[1].is_array() && !arguments[1].is_object();
  const Value separator = has_separator ? arguments[1] : Value::String(",");
  std::vector<Value> parts;
  for (const Value& item : list.array().items) {
    if (!parts.empty()) parts.push_back(separator);
    parts.push_back(item);
  }
  size_t budget = kMaxTextBytes;
  RETURN_IF_ERROR(SpendText(parts, budget));
  return Concatenate(parts);
}

absl::StatusOr<Value> ToJson(Arguments arguments) {
  if (!arguments[0].IsFullyKnown()) return UnknownCall("toJSON", arguments, Type::kText);
  return Value::String(PrettyJson(arguments[0])).At(arguments[0].origin());
}

absl::StatusOr<Value> FromJson(Arguments arguments) {
  if (arguments[0].is_unknown()) return UnknownCall("fromJSON", arguments, Type::kAny);
  const std::string text = ToText(arguments[0]);
  absl::StatusOr<Value> value = ParseJson(text, arguments[0].origin());
  if (value.ok()) return value;
  if (text.empty()) return absl::FailedPreconditionError("fromJSON was given an empty string");
  return Prefixed("fromJSON was given text that is not JSON", value.status());
}

constexpr size_t kMany = 255;

constexpr auto kFunctions = std::to_array<Function>({
    {.name = "contains", .least = 2, .most = 2, .apply = ContainsFunction},
    {.name = "startsWith", .least = 2, .most = 2, .apply = StartsWith},
    {.name = "endsWith", .least = 2, .most = 2, .apply = EndsWith},
    {.name = "join", .least = 1, .most = 2, .apply = Join},
    {.name = "toJSON", .least = 1, .most = 1, .apply = ToJson},
    {.name = "fromJSON", .least = 1, .most = 1, .apply = FromJson},
    {"format", 1, kMany, Function::Role::kLazy},
    {"case", 3, kMany, Function::Role::kLazy},
    {"success", 0, kMany, Function::Role::kStatus},
    {"failure", 0, kMany, Function::Role::kStatus},
    {"cancelled", 0, 0, Function::Role::kStatus},
    {"always", 0, 0, Function::Role::kStatus},
    {"hashFiles", 1, kMany, Function::Role::kHashFiles},
});

}  // namespace

const Function* FindFunction(std::string_view name) {
  for (const Function& function : kFunctions) {
    if (absl::EqualsIgnoreCase(function.name, name)) return &function;
  }
  return nullptr;
}

Value UnknownCall(std::string_view name, Arguments arguments, Type type) {
  return Derive(Unknown::Kind::kCall, std::string(name), arguments, type);
}

namespace {

std::string PathTo(const Value& base, const Value& key) {
  if (key.is_string() && IsIdentifier(key.string()))
    return absl::StrCat(Describe(base), ".", key.string());
  return absl::StrCat(Describe(base), "[", Describe(key), "]");
}

Value UnknownIndex(std::span<const Value> operands) {
  return Derive(Unknown::Kind::kIndex, "", operands, Unknown::Type::kAny);
}

Value IndexUnknown(const Value& base, const Value& key) {
  if (IsSurelyScalar(base)) return {};
  const auto index = [&](const Value& side) { return Index(side, key); };
  if (std::optional<Value> mapped = MapChoice(base, index)) return *std::move(mapped);
  const std::optional<Unknown::Type> type = base.unknown().property_type;
  if (!type) return UnknownIndex(std::array{base, key});
  Source property = *base.unknown().source;
  property.name = PathTo(base, key);
  const auto kind_of = base.unknown().kind_of_property;
  if (kind_of != nullptr) property.kind = kind_of(property.name);
  if (*type == Unknown::Type::kAny) return NewUnknownContext(std::move(property), *type, kind_of);
  return NewUnknown(std::move(property), *type);
}

// Returns nullopt if there is no such member or item.
std::optional<Value> Lookup(const Value& base, const Value& key) {
  if (!key.is_scalar()) return std::nullopt;
  if (base.is_unknown()) return IndexUnknown(base, key);
  if (base.is_object()) {
    if (const Value* member = key.is_string() ? base.Find(key.string()) : base.Find(ToText(key)))
      return *member;
    if (base.object().rest) return IndexUnknown(*base.object().rest, key);
  } else if (base.is_array()) {
    const double position = std::floor(ToNumber(key));
    if (position >= 0 && position < static_cast<double>(base.array().items.size())) {
      return base.array().items[static_cast<size_t>(position)];
    }
  }
  return std::nullopt;
}

// Returns false if the contents are not known.
bool AppendContents(const Value& container, std::vector<Value>& items) {
  if (container.is_array()) Append(items, container.array().items);
  if (!container.is_object()) return !container.is_unknown() || IsSurelyScalar(container);
  for (const Object::Member& member : container.object().members) items.push_back(member.value);
  return !container.object().rest;
}

bool IsFiltered(const Value& value) { return value.is_array() && value.array().filtered; }

}  // namespace

Value Index(const Value& base, const Value& key) {
  if (key.is_unknown()) {
    if (IsSurelyScalar(base)) return {};
    const auto index = [&](const Value& side) { return Index(base, side); };
    if (std::optional<Value> mapped = MapChoice(key, index)) return *std::move(mapped);
    return UnknownIndex(std::array{base, key});
  }
  if (!IsFiltered(base)) return Lookup(base, key).value_or(Value());
  Array result{.filtered = true};
  for (const Value& item : base.array().items) {
    if (std::optional<Value> found = Lookup(item, key)) result.items.push_back(*std::move(found));
  }
  return Value::Of(std::move(result));
}

Value Wildcard(const Value& base) {
  Array result{.filtered = true};
  for (const Value& container :
       IsFiltered(base) ? std::span(base.array().items) : std::span(&base, 1)) {
    if (!AppendContents(container, result.items)) {
      return UnknownIndex({&base, 1});
    }
  }
  return Value::Of(std::move(result));
}

}  // namespace muster::expr

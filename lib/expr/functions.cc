#include "lib/expr/functions.h"

#include <array>
#include <string>
#include <vector>

#include "absl/status/status.h"
#include "absl/strings/match.h"
#include "lib/base/containers.h"
#include "lib/base/status_macros.h"
#include "lib/base/wording.h"
#include "lib/expr/coerce.h"
#include "lib/expr/format.h"
#include "lib/expr/json.h"
#include "lib/expr/unknown.h"
#include "lib/expr/value.h"
#include "lib/logic/variable.h"

namespace muster::expr {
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
  // In a list, a number is not looked for as its text.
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

}  // namespace muster::expr

#include "lib/expr/value.h"

#include <algorithm>
#include <charconv>
#include <cmath>
#include <compare>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <system_error>

#include "absl/container/flat_hash_map.h"
#include "absl/strings/ascii.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "absl/strings/strip.h"
#include "lib/base/containers.h"
#include "lib/base/unicode.h"

namespace muster::expr {
namespace {

struct IndexedObject : Object {
  absl::flat_hash_map<std::string, const Value*> index;
};

}  // namespace

Value Value::String(std::string_view value) {
  return {Kind::kString, std::make_shared<std::string>(value)};
}
Value Value::Of(std::string text) {
  return {Kind::kString, std::make_shared<std::string>(std::move(text))};
}
Value Value::Of(Array array) { return {Kind::kArray, std::make_shared<Array>(std::move(array))}; }
Value Value::Of(Object object) {
  constexpr size_t kMostScanned = 128;
  if (object.members.size() <= kMostScanned || object.in_other_case != nullptr)
    return {Kind::kObject, std::make_shared<Object>(std::move(object))};
  const auto indexed = std::make_shared<IndexedObject>(std::move(object));
  for (const auto& [name, member] : indexed->members)
    indexed->index.try_emplace(FoldCase(name), &member);
  Value value(Kind::kObject, std::shared_ptr<const Object>(indexed));
  value.number_ = 1;
  return value;
}

const Value* Value::Find(std::string_view key) const {
  if (!is_object() || number_ == 0) return is_object() ? object().Find(key) : nullptr;
  const auto& index = static_cast<const IndexedObject&>(object()).index;
  const auto found = index.find(FoldCase(key));
  return found == index.end() ? nullptr : found->second;
}

bool Value::IsFullyKnown() const {
  if (is_array()) return std::ranges::all_of(array().items, &Value::IsFullyKnown);
  if (!is_object()) return !is_unknown();
  return !object().rest &&
         std::ranges::all_of(object().members, &Value::IsFullyKnown, &Object::Member::value);
}

const Value* Object::Find(std::string_view name) const {
  const Member* member = FindFolded(members, name);
  if (member == nullptr) return nullptr;
  if (in_other_case == nullptr) return &member->value;
  if (const Member* exact = FindByName(members, name)) return &exact->value;
  return in_other_case->is_null() ? nullptr : in_other_case.get();
}

void Object::Set(std::string_view name, Value value) {
  if (Member* member = in_other_case ? FindByName(members, name) : FindFolded(members, name)) {
    member->value = std::move(value);
  } else {
    members.push_back({std::string(name), std::move(value)});
  }
}

namespace {

constexpr double kNan = std::numeric_limits<double>::quiet_NaN();
constexpr double kInfinity = std::numeric_limits<double>::infinity();

double ParseInteger(std::string_view digits, int base) {
  uint32_t bits = 0;
  const auto [end, error] = std::from_chars(digits.begin(), digits.end(), bits, base);
  return error == std::errc() && end == digits.end() ? static_cast<int32_t>(bits) : kNan;
}

}  // namespace

double ParseNumber(std::string_view text) {
  text = absl::StripAsciiWhitespace(text);
  if (text.empty()) return 0;
  if (absl::ConsumePrefix(&text, "0x")) return ParseInteger(text, 16);
  if (absl::ConsumePrefix(&text, "0o")) return ParseInteger(text, 8);
  if (text == "Infinity" || text == "+Infinity") return kInfinity;
  if (text == "-Infinity") return -kInfinity;
  double number = 0;
  const bool decimal = text.find_first_not_of("0123456789+-.eE") == std::string_view::npos;
  return decimal && absl::SimpleAtod(text, &number) ? number : kNan;
}

std::string NumberText(double number) {
  if (std::isnan(number)) return "NaN";
  if (std::isinf(number)) return number > 0 ? "Infinity" : "-Infinity";
  const bool whole = std::abs(number) < 1e15 && number == std::trunc(number);
  return whole ? absl::StrCat(static_cast<int64_t>(number)) : absl::StrFormat("%.15G", number);
}

double ToNumber(const Value& value) {
  switch (value.kind()) {
    case Value::Kind::kNull:
      return 0;
    case Value::Kind::kBoolean:
      return value.boolean() ? 1 : 0;
    case Value::Kind::kNumber:
      return value.number();
    case Value::Kind::kString:
      return ParseNumber(value.string());
    default:
      return kNan;
  }
}

std::string ToText(const Value& value) {
  switch (value.kind()) {
    case Value::Kind::kNull:
      return "";
    case Value::Kind::kBoolean:
      return value.boolean() ? "true" : "false";
    case Value::Kind::kNumber:
      return NumberText(value.number());
    case Value::Kind::kString:
      return value.string();
    case Value::Kind::kArray:
      return "Array";
    default:
      return "Object";
  }
}

bool IsTruthy(const Value& value) {
  if (value.is_string()) return !value.string().empty();
  if (!value.is_scalar()) return true;
  const double number = ToNumber(value);
  return number != 0 && !std::isnan(number);
}

std::partial_ordering Compare(const Value& a, const Value& b) {
  if (a.is_string() && b.is_string()) return FoldCase(a.string()) <=> FoldCase(b.string());
  if ((a.is_array() && b.is_array() && &a.array() == &b.array()) ||
      (a.is_object() && b.is_object() && &a.object() == &b.object())) {
    return std::partial_ordering::equivalent;
  }
  return ToNumber(a) <=> ToNumber(b);
}

}  // namespace muster::expr

#include "lib/expr/index.h"

#include <array>
#include <cmath>
#include <cstddef>
#include <optional>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "absl/strings/str_cat.h"
#include "lib/base/containers.h"
#include "lib/expr/coerce.h"
#include "lib/expr/describe.h"
#include "lib/expr/lexer.h"
#include "lib/expr/unknown.h"
#include "lib/expr/value.h"

namespace muster::expr {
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

// Nothing if there is no such member or item.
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

// False if the contents are not known.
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

#include "lib/expr/value.h"

#include <algorithm>

#include "lib/base/unicode.h"

namespace muster::expr {

Value Value::String(std::string_view value) {
  return Value(std::make_shared<const std::string>(value));
}
Value Value::Of(Array array) { return Value(std::make_shared<const Array>(std::move(array))); }
Value Value::Of(Object object) { return Value(std::make_shared<const Object>(std::move(object))); }
Value Value::Of(Unknown unknown) {
  return Value(std::make_shared<const Unknown>(std::move(unknown)));
}

const Value* Value::Find(std::string_view key) const {
  if (!is_object()) return nullptr;
  for (const Object::Member& member : object().members) {
    if (EqualsFolded(member.name, key)) return &member.value;
  }
  return nullptr;
}

bool Value::IsFullyKnown() const {
  if (is_array()) return std::ranges::all_of(array().items, &Value::IsFullyKnown);
  if (!is_object()) return !is_unknown();
  return !object().rest &&
         std::ranges::all_of(object().members, &Value::IsFullyKnown, &Object::Member::value);
}

Value Value::At(Location origin) const {
  Value placed(data_);
  placed.origin_ = std::move(origin);
  return placed;
}

void Object::Set(std::string_view name, Value value) {
  for (Member& member : members) {
    if (!EqualsFolded(member.name, name)) continue;
    member.value = std::move(value);
    return;
  }
  members.push_back({std::string(name), std::move(value)});
}

}  // namespace muster::expr

#include "lib/expr/value.h"

#include <algorithm>
#include <cstddef>

#include "absl/container/flat_hash_map.h"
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

}  // namespace muster::expr

#include "lib/expr/describe.h"

#include <algorithm>
#include <vector>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_replace.h"
#include "lib/base/containers.h"
#include "lib/base/unicode.h"
#include "lib/expr/coerce.h"
#include "lib/expr/unknown.h"

namespace muster::expr {

std::string Doubled(std::string text, char special) {
  if (!absl::StrContains(text, special)) return text;
  return absl::StrReplaceAll(text, {{std::string(1, special), std::string(2, special)}});
}

std::string Describe(const Value& value) {
  switch (value.kind()) {
    case Value::Kind::kNull:
      return "null";
    case Value::Kind::kString:
      return absl::StrCat("'", Doubled(value.string(), '\''), "'");
    case Value::Kind::kArray:
      return absl::StrCat("[", JoinMapped(value.array().items, ", ", Describe), "]");
    case Value::Kind::kObject: {
      if (value.object().rest) return Describe(*value.object().rest);
      const auto member = [](const Object::Member& it) {
        return absl::StrCat(it.name, ": ", Describe(it.value));
      };
      return absl::StrCat("{", JoinMapped(value.object().members, ", ", member), "}");
    }
    case Value::Kind::kUnknown:
      return TextOf(value.unknown());
    default:
      return ToText(value);
  }
}

std::string Display(const Value& value) {
  if (!value.is_unknown()) return value.is_scalar() ? ToText(value) : Describe(value);
  const Unknown& unknown = value.unknown();
  return unknown.display.empty() ? absl::StrCat("${{ ", TextOf(unknown), " }}") : unknown.display;
}

std::string Canonical(const Value& value) {
  if (value.is_array())
    return absl::StrCat("[", JoinMapped(value.array().items, ",", Canonical), "]");
  if (!value.is_object() || value.object().rest) return Describe(value);
  std::vector<std::string> members = Mapped(value.object().members, [](const Object::Member& it) {
    return absl::StrCat(it.name.size(), ":", FoldCase(it.name), Canonical(it.value));
  });
  std::ranges::sort(members);
  return absl::StrCat("{", absl::StrJoin(members, ","), "}");
}

bool Alike(const Value& a, const Value& b) {
  if (a.kind() != b.kind()) return false;
  if (a.is_string()) return a.string() == b.string();
  if (a.is_array()) return std::ranges::equal(a.array().items, b.array().items, Alike);
  if (!a.is_object() || a.object().rest || b.object().rest) return Describe(a) == Describe(b);
  return std::ranges::equal(a.object().members, b.object().members,
                            [](const Object::Member& x, const Object::Member& y) {
                              return x.name == y.name && Alike(x.value, y.value);
                            });
}

}  // namespace muster::expr

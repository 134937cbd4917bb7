// The values of GitHub's expression language, with their conversions and comparisons.

#ifndef MUSTER_LIB_EXPR_VALUE_H_
#define MUSTER_LIB_EXPR_VALUE_H_

#include <cstdlib>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "lib/base/source.h"
#include "lib/logic/condition.h"

namespace muster::expr {

using logic::Condition;

struct Array;
struct Object;
struct Unknown;

// A value may be unknown. It is immutable and cheap to copy, and remembers where it was written.
class Value {
 public:
  enum class Kind { kNull, kBoolean, kNumber, kString, kArray, kObject, kUnknown };

  Value() = default;
  static Value Boolean(bool value) { return {Kind::kBoolean, value ? 1.0 : 0.0}; }
  static Value Number(double value) { return {Kind::kNumber, value}; }
  static Value String(std::string_view value);
  static Value Of(std::string text);
  static Value Of(Array array);
  static Value Of(Object object);
  static Value Of(std::shared_ptr<const Unknown> unknown) {
    return {Kind::kUnknown, std::move(unknown)};
  }

  Kind kind() const { return kind_; }
  bool is_null() const { return kind() == Kind::kNull; }
  bool is_boolean() const { return kind() == Kind::kBoolean; }
  bool is_number() const { return kind() == Kind::kNumber; }
  bool is_string() const { return kind() == Kind::kString; }
  bool is_array() const { return kind() == Kind::kArray; }
  bool is_object() const { return kind() == Kind::kObject; }
  bool is_unknown() const { return kind() == Kind::kUnknown; }
  bool is_scalar() const { return kind() <= Kind::kString; }

  // Each of these requires its kind.
  bool boolean() const { return Checked(Kind::kBoolean).number_ != 0; }
  double number() const { return Checked(Kind::kNumber).number_; }
  const std::string& string() const { return Shared<std::string>(Kind::kString); }
  const Array& array() const { return Shared<Array>(Kind::kArray); }
  const Object& object() const { return Shared<Object>(Kind::kObject); }
  const Unknown& unknown() const { return Shared<Unknown>(Kind::kUnknown); }

  std::shared_ptr<const Unknown> shared_unknown() const { return {shared_, &unknown()}; }

  // Works like Object::Find, but returns null if this is not an object.
  const Value* Find(std::string_view key) const;

  // Returns whether nothing in it is unknown, at any depth.
  bool IsFullyKnown() const;

  const Location& origin() const { return origin_; }
  Value At(Location origin) const& { return Value(*this).At(origin); }
  Value At(Location origin) && {
    origin_ = origin;
    return std::move(*this);
  }

 private:
  Value(Kind kind, double number) : kind_(kind), number_(number) {}
  Value(Kind kind, std::shared_ptr<const void> shared) : kind_(kind), shared_(std::move(shared)) {}

  const Value& Checked(Kind kind) const {
    if (kind_ != kind) std::abort();
    return *this;
  }

  template <typename Part>
  const Part& Shared(Kind kind) const {
    return *static_cast<const Part*>(Checked(kind).shared_.get());
  }

  // A std::variant would branch on the kind for every copy.
  Kind kind_ = Kind::kNull;
  double number_ = 0;  // For an object, whether it has an index.
  std::shared_ptr<const void> shared_;
  Location origin_;
};

struct Array {
  std::vector<Value> items;
  bool filtered = false;  // Made by `*`, so that an index applies to each item.
};

struct Object {
  struct Member {
    std::string name;
    Value value;
  };

  // Returns a member, or null. Case is ignored unless `in_other_case` is set.
  const Value* Find(std::string_view name) const;

  // Replaces a member in its place, or else adds it.
  void Set(std::string_view name, Value value);

  std::vector<Member> members;

  // Set for an object with more members than we know of, such as `vars`. The others are this
  // unknown's properties.
  std::optional<Value> rest;

  // This is set if names are case-sensitive, as in `env` outside Windows. It is the value of a name
  // that matches a member only in another case: null, or an unknown if the system is not known.
  std::shared_ptr<const Value> in_other_case;
};

// GitHub's conversions and comparisons. None of them takes an unknown.

// Parses a number as an expression or a string may spell it, or gives NaN. Blank text is zero.
double ParseNumber(std::string_view text);

// Prints a number like C's %.15G.
std::string NumberText(double number);

double ToNumber(const Value& value);
std::string ToText(const Value& value);
bool IsTruthy(const Value& value);

// The result is unordered for NaN and for two different containers: every comparison is false.
std::partial_ordering Compare(const Value& a, const Value& b);

}  // namespace muster::expr

#endif  // MUSTER_LIB_EXPR_VALUE_H_

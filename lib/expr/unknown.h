// Values that are not known, and the operations that treat known and unknown values alike.

#ifndef MUSTER_LIB_EXPR_UNKNOWN_H_
#define MUSTER_LIB_EXPR_UNKNOWN_H_

#include <cstddef>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "absl/container/flat_hash_set.h"
#include "absl/functional/function_ref.h"
#include "lib/expr/source.h"
#include "lib/expr/value.h"
#include "lib/logic/condition.h"
#include "lib/logic/variable.h"

namespace muster::expr {

// What is left of an expression once all that is known is filled in. Each is a variable of the
// conditions that test it.
struct Unknown final : logic::Variable {
  using Type = logic::Domain::Type;

  enum class Kind {
    kSource,     // If it has an operand, it equals that: github.ref is made of github.ref_name.
    kNamed,      // It is printed as `name`, and follows from its operands.
    kCall,       // Of the function `name`.
    kOperator,   // `name` stands between its two operands.
    kIndex,      // A base and a key. With no key, it is `base.*`.
    kText,       // Its operands, joined.
    kChoice,     // The first operand if `when` holds, and else the second.
    kCondition,  // Whether `when` holds.
  };

  bool SameAs(const Variable& other, logic::Comparer& comparer) const override;
  void Print(const logic::Test& test, bool holds, std::string& text) const override;

  Kind kind = Kind::kSource;
  std::string name;
  std::vector<Value> operands;
  std::shared_ptr<const Source> source;
  // Set for a context such as `vars`, whose properties are sources in their own right.
  std::optional<Type> property_type;
  Source::Kind (*kind_of_property)(std::string_view path) = nullptr;  // If not its own.

  Condition when;
  Condition truth;  // The condition under which a choice is truthy.
  int leaves = 1;   // How many values a choice is between.
  bool leaves_are_known = false;
  Value shown;  // The text that a choice was made from, if any.
};

// These return an unknown that stands directly for a source.
Value NewUnknown(Source source, Unknown::Type type = Unknown::Type::kAny);
Value NewUnknown(Source source, logic::Domain domain);

// Returns an unknown string that is never empty, such as a commit's id.
Value NewUnknownText(Source source);

// Returns an unknown string that is one of `values`, or any but "" if there are none.
Value NewUnknownOneOf(Source source, std::span<const std::string> values);

// Returns an unknown that is printed under the source's name, but tested as `definition`.
Value NewAlias(Source source, const Value& definition);

// Returns a context whose properties are sources. "{}" in the hint stands for a property's path.
Value NewUnknownContext(Source source, Unknown::Type property_type,
                        Source::Kind (*kind_of_property)(std::string_view path) = nullptr);

// Returns the result of an operation whose operands are not all known.
Value Derive(Unknown::Kind kind, std::string name, std::span<const Value> operands,
             Unknown::Type type);

Value FromCondition(const Condition& condition);

// Returns a value that is `then` if the condition holds, and else `otherwise`.
Value Choose(const Condition& when, const Value& then, const Value& otherwise);

// Returns null unless the value is a choice.
const Unknown* AsChoice(const Value& value);

// Applies `operation` to each alternative of a choice whose alternatives are few and known.
// Returns nothing for any other value, or if the operation does for some alternative.
std::optional<Value> MapChoice(const Value& value,
                               absl::FunctionRef<std::optional<Value>(const Value&)> operation);

// Returns a test whose operand is a text.
logic::Test TextTest(logic::Test::Kind kind, std::string_view text);

Condition Passes(const Value& value, const logic::Test& test);
Condition Truth(const Value& value);
Condition Equals(const Value& a, const Value& b);

// These convert values to a string, which may be unknown.
Value Stringify(const Value& value);
Value Concatenate(std::span<const Value> parts);

// Returns whether the value is certain not to be an array or an object.
bool IsSurelyScalar(const Value& value);

// Collects the sources of values and conditions, and looks at each part that they share once.
class SourceCollector {
 public:
  void Add(const Value& value);
  void Add(const Condition& condition);
  void Add(const Sources& sources) { all_.insert(all_.end(), sources.begin(), sources.end()); }

  // Returns the sources in order, with each name once.
  Sources Distinct() const;

 private:
  void Add(const Unknown& unknown);

  Sources all_;
  absl::flat_hash_set<const void*> seen_;
};

Sources SourcesOf(const Value& value);
Sources SourcesOf(const Condition& condition);

// Returns whether two values are equal, whatever the order and case of their keys.
bool Same(const Value& a, const Value& b);

// Returns whether they are equal in every detail, including where they are written.
bool Identical(const Value& a, const Value& b);

// The hash is equal for values that are Same, in any process.
size_t HashOf(const Value& value);
size_t HashOf(const Unknown& unknown);

}  // namespace muster::expr

#endif  // MUSTER_LIB_EXPR_UNKNOWN_H_

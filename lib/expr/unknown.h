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
  Condition truth;  // When a choice is truthy.
  int leaves = 1;   // How many values a choice is between.
  bool leaves_are_known = false;
  Value shown;  // The text that a choice was made from, if any.
};

// An unknown that is a source itself.
Value NewUnknown(Source source, Unknown::Type type = Unknown::Type::kAny);
Value NewUnknown(Source source, logic::Domain domain);

// The same for a string that is never empty, such as a commit's id.
Value NewUnknownText(Source source);

// The same for a string that is one of these, if there are any.
Value NewUnknownOneOf(Source source, std::span<const std::string> values);

// A source that is shown under its own name, and tested as `definition`.
Value NewAlias(Source source, const Value& definition);

// A context whose properties are sources. "{}" in the hint stands for a property's path.
Value NewUnknownContext(Source source, Unknown::Type property_type,
                        Source::Kind (*kind_of_property)(std::string_view path) = nullptr);

// What an operation makes of operands that are not all known.
Value Derive(Unknown::Kind kind, std::string name, std::span<const Value> operands,
             Unknown::Type type);

Value FromCondition(const Condition& condition);

// `then` if the condition holds, and else `otherwise`.
Value Choose(const Condition& when, const Value& then, const Value& otherwise);

// Null unless the value is a choice.
const Unknown* AsChoice(const Value& value);

// Applies `operation` to each alternative of a choice whose alternatives are few and known.
// Returns nothing for any other value, or if the operation does for some alternative.
std::optional<Value> MapChoice(const Value& value,
                               absl::FunctionRef<std::optional<Value>(const Value&)> operation);

// A test with a text for its operand.
logic::Test TextTest(logic::Test::Kind kind, std::string_view text);

Condition Passes(const Value& value, const logic::Test& test);
Condition Truth(const Value& value);
Condition Equals(const Value& a, const Value& b);

// A string, or an unknown one.
Value Stringify(const Value& value);
Value Concatenate(std::span<const Value> parts);

// Whether it is sure to be no array or object.
bool IsSurelyScalar(const Value& value);

// Collects the sources of values and conditions, and looks at each part that they share once.
class SourceCollector {
 public:
  void Add(const Value& value);
  void Add(const Condition& condition);
  void Add(const Sources& sources) { all_.insert(all_.end(), sources.begin(), sources.end()); }

  // In order, and each name once.
  Sources Distinct() const;

 private:
  void Add(const Unknown& unknown);

  Sources all_;
  absl::flat_hash_set<const void*> seen_;
};

Sources SourcesOf(const Value& value);
Sources SourcesOf(const Condition& condition);

// Whether two values hold the same, whatever the order of their keys and the case of their names.
bool Same(const Value& a, const Value& b);

// Whether nothing at all tells them apart, such as where they are written.
bool Identical(const Value& a, const Value& b);

// Equal for values that are the same, in any process.
size_t HashOf(const Value& value);
size_t HashOf(const Unknown& unknown);

}  // namespace muster::expr

#endif  // MUSTER_LIB_EXPR_UNKNOWN_H_

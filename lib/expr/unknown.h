#ifndef MUSTER_LIB_EXPR_UNKNOWN_H_
#define MUSTER_LIB_EXPR_UNKNOWN_H_

#include <cstddef>
#include <optional>
#include <span>
#include <string>

#include "absl/functional/function_ref.h"
#include "lib/expr/condition.h"
#include "lib/expr/source.h"
#include "lib/expr/value.h"

namespace muster::expr {

// Making unknown values, and the operations that treat known and unknown values alike.

// An unknown that is a source itself.
Value NewUnknown(Source source, Unknown::Type type = Unknown::Type::kAny);

// The same for a string that is never empty, such as a commit's id.
Value NewUnknownText(Source source, std::string prefix = "");

// A context whose properties are sources. "{}" in the hint stands for a property's path.
Value NewUnknownContext(Source source, Unknown::Type property_type);

// What an operation makes of operands that are not all known. `text` is its expression.
Value Derive(std::string text, std::span<const Value> operands, Unknown::Type type);

Value FromCondition(const Condition& condition);

// What is left of its expression.
std::string TextOf(const Unknown& unknown);

// `then` if the condition holds, and else `otherwise`.
Value Choose(const Condition& when, const Value& then, const Value& otherwise);

// Applies `operation` to each alternative of a choice whose alternatives are few and known.
// Returns nothing for any other value, or if the operation does for some alternative.
std::optional<Value> MapChoice(const Value& value,
                               absl::FunctionRef<std::optional<Value>(const Value&)> operation);

Condition Truth(const Value& value);
Condition Equals(const Value& a, const Value& b);

// A string, or an unknown one.
Value Stringify(const Value& value);
Value Concatenate(std::span<const Value> parts);

// Whether it is sure to be no array or object.
bool IsSurelyScalar(const Value& value);

Sources SourcesOf(const Value& value);

// Equal, within one process, for values that are written in one place and that nothing tells apart.
size_t Fingerprint(const Value& value);

// Nesting can double an expression's text at each level, so long ones end in a digest.
std::string Bounded(std::string text);

}  // namespace muster::expr

#endif  // MUSTER_LIB_EXPR_UNKNOWN_H_

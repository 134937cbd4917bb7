#ifndef MUSTER_LIB_EXPR_COERCE_H_
#define MUSTER_LIB_EXPR_COERCE_H_

#include <string>
#include <string_view>

#include "lib/expr/value.h"

namespace muster::expr {

// GitHub's conversions and comparisons. None of them takes an unknown.

// A number as an expression or a string may spell it, or else NaN. Blank text is zero.
double ParseNumber(std::string_view text);

// Like C's %.15G.
std::string NumberText(double number);

double ToNumber(const Value& value);
std::string ToText(const Value& value);
bool IsTruthy(const Value& value);

// Unordered where every comparison is false: for NaN, and for containers that are not the same one.
std::partial_ordering Compare(const Value& a, const Value& b);

}  // namespace muster::expr

#endif  // MUSTER_LIB_EXPR_COERCE_H_

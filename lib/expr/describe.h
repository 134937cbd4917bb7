// Prints values, known or not, for messages, names and comparisons.

#ifndef MUSTER_LIB_EXPR_DESCRIBE_H_
#define MUSTER_LIB_EXPR_DESCRIBE_H_

#include <cstddef>
#include <string>

#include "lib/expr/value.h"

namespace muster::expr {

// Prints a value as an expression would write it, with arrays and objects on one line.
std::string Describe(const Value& value);

// Prints a value as a name would show it: text as it is, and ${{ }} around what is unknown.
std::string Display(const Value& value);

// Returns a text that is equal for equal values, whatever the order and case of their keys.
std::string Canonical(const Value& value);

// Returns whether two values are written alike, whatever their locations. If so, Canonical is equal
// too.
bool Alike(const Value& a, const Value& b);

// Nesting can double an unknown's text at each level, so a longer one is cut, and ends in a digest.
inline constexpr size_t kLongestPrinted = 4000;

// Estimates the length of a string or an unknown in bytes. Other values count as 0.
size_t RoughLength(const Value& value);

// Escapes a quote in a string, or a brace in a format.
std::string Doubled(std::string text, char special);

}  // namespace muster::expr

#endif  // MUSTER_LIB_EXPR_DESCRIBE_H_

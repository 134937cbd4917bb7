#ifndef MUSTER_LIB_EXPR_DESCRIBE_H_
#define MUSTER_LIB_EXPR_DESCRIBE_H_

#include <cstddef>
#include <string>

#include "lib/expr/value.h"

namespace muster::expr {

// As it would be written in an expression, with arrays and objects in brackets on one line.
std::string Describe(const Value& value);

// As it would appear in a name: text as it is, and ${{ }} around what is unknown.
std::string Display(const Value& value);

// Equal for values that hold the same, whatever the order of their keys and the case of their
// names.
std::string Canonical(const Value& value);

// Whether two values are written alike, wherever that is. They then have one canonical text.
bool Alike(const Value& a, const Value& b);

// Nesting can double an unknown's text at each level, so a longer one is cut, and ends in a digest.
inline constexpr size_t kLongestPrinted = 4000;

// The bytes of text that it holds.
size_t RoughLength(const Value& value);

// Escapes a quote in a string, or a brace in a format.
std::string Doubled(std::string text, char special);

}  // namespace muster::expr

#endif  // MUSTER_LIB_EXPR_DESCRIBE_H_

#ifndef MUSTER_LIB_EXPR_DESCRIBE_H_
#define MUSTER_LIB_EXPR_DESCRIBE_H_

#include <string>

#include "lib/expr/value.h"

namespace muster::expr {

// As it would be written in an expression, with arrays and objects in brackets on one line.
std::string Describe(const Value& value);

// As it would appear in a name: text as it is, and ${{ }} around what is unknown.
std::string Display(const Value& value);

// Equal for values that hold the same, whatever the order and case of their keys.
std::string Canonical(const Value& value);

}  // namespace muster::expr

#endif  // MUSTER_LIB_EXPR_DESCRIBE_H_

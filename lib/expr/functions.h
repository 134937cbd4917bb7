#ifndef MUSTER_LIB_EXPR_FUNCTIONS_H_
#define MUSTER_LIB_EXPR_FUNCTIONS_H_

#include <cstddef>
#include <span>
#include <string_view>

#include "absl/status/statusor.h"
#include "lib/expr/unknown.h"
#include "lib/expr/value.h"

namespace muster::expr {

struct Function {
  enum class Role {
    kPure,  // Has `apply`.
    kLazy,  // case and format, which evaluate only the arguments that they use.
    kStatus,
    kHashFiles,
  };

  std::string_view name;
  size_t least = 0;
  size_t most = 0;
  Role role = Role::kPure;

  // Arguments may be unknown.
  absl::StatusOr<Value> (*apply)(std::span<const Value> arguments) = nullptr;
};

// Ignores case. Null if GitHub has no such function.
const Function* FindFunction(std::string_view name);

// The unknown result of a call that cannot be made.
Value UnknownCall(std::string_view name, std::span<const Value> arguments, Unknown::Type type);

}  // namespace muster::expr

#endif  // MUSTER_LIB_EXPR_FUNCTIONS_H_

// The functions of GitHub's expression language, and its index and `*` operators.

#ifndef MUSTER_LIB_EXPR_FUNCTIONS_H_
#define MUSTER_LIB_EXPR_FUNCTIONS_H_

#include <cstddef>
#include <span>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "lib/expr/unknown.h"
#include "lib/expr/value.h"

namespace muster::expr {

// The most text that an expression may build. GitHub allows a whole workflow as much.
inline constexpr size_t kMaxTextBytes = size_t{10} << 20;

// Subtracts the size of these values' text from a budget of bytes, and fails if it runs out.
absl::Status SpendText(std::span<const Value> parts, size_t& budget);

// Splits format()'s pattern into text and the positions of arguments.
using FormatPiece = std::variant<std::string, size_t>;
absl::StatusOr<std::vector<FormatPiece>> SplitFormat(std::string_view pattern, size_t arguments);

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

// Finds a function, ignoring case. Returns null if GitHub has no such function.
const Function* FindFunction(std::string_view name);

// Returns an unknown that stands for the result of a call that cannot be evaluated.
Value UnknownCall(std::string_view name, std::span<const Value> arguments, Unknown::Type type);

// Evaluates `base[key]`, which is also `base.key`.
Value Index(const Value& base, const Value& key);

// Evaluates `base.*`.
Value Wildcard(const Value& base);

}  // namespace muster::expr

#endif  // MUSTER_LIB_EXPR_FUNCTIONS_H_

#ifndef MUSTER_LIB_EXPR_FORMAT_H_
#define MUSTER_LIB_EXPR_FORMAT_H_

#include <cstddef>
#include <span>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "lib/expr/value.h"

namespace muster::expr {

// The most text that an expression may build. GitHub allows a whole workflow as much.
inline constexpr size_t kMaxTextBytes = size_t{10} << 20;

// Takes the size of these values' text from a budget of bytes, and fails if it does not last.
absl::Status SpendText(std::span<const Value> parts, size_t& budget);

// Splits format()'s pattern into text and the positions of arguments.
using FormatPiece = std::variant<std::string, size_t>;
absl::StatusOr<std::vector<FormatPiece>> SplitFormat(std::string_view pattern, size_t arguments);

}  // namespace muster::expr

#endif  // MUSTER_LIB_EXPR_FORMAT_H_

// Macros that return an error status to the caller.

#ifndef MUSTER_LIB_BASE_STATUS_MACROS_H_
#define MUSTER_LIB_BASE_STATUS_MACROS_H_

#include <utility>

#include "absl/status/status.h"

// Returns from the enclosing function if `expression`, an absl::Status, is an error.
#define RETURN_IF_ERROR(expression) \
  if (absl::Status muster_status = (expression); !muster_status.ok()) return muster_status

// Assigns the value of `expression`, an absl::StatusOr, to `target`, or returns its error.
// Expands to several statements.
#define ASSIGN_OR_RETURN(target, expression) \
  MUSTER_ASSIGN_OR_RETURN(MUSTER_CONCATENATE(muster_result_, __LINE__), target, expression)

// NOLINTBEGIN(bugprone-macro-parentheses): `target` can be a declaration.
#define MUSTER_ASSIGN_OR_RETURN(result, target, expression) \
  auto result = (expression);                               \
  if (!result.ok()) return std::move(result).status();      \
  target = *std::move(result)
// NOLINTEND(bugprone-macro-parentheses)

#define MUSTER_CONCATENATE(a, b) MUSTER_CONCATENATE_EXPANDED(a, b)
#define MUSTER_CONCATENATE_EXPANDED(a, b) a##b

#endif  // MUSTER_LIB_BASE_STATUS_MACROS_H_

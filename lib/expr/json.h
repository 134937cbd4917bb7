// Reads and writes JSON as GitHub's fromJSON and toJSON do.

#ifndef MUSTER_LIB_EXPR_JSON_H_
#define MUSTER_LIB_EXPR_JSON_H_

#include <string>
#include <string_view>

#include "absl/status/statusor.h"
#include "lib/base/source.h"
#include "lib/expr/value.h"

namespace muster::expr {

// Reads JSON as leniently as GitHub's fromJSON does, which rules out a standard parser: it takes
// single quotes, bare keys, comments and trailing commas. Every value gets the given origin.
absl::StatusOr<Value> ParseJson(std::string_view text, const Location& origin = {});

// Returns whether the value is free of NaN and infinities, which standard JSON lacks.
bool IsFinite(const Value& value);

// Prints a value as toJSON does. The value must be fully known.
std::string PrettyJson(const Value& value);
// Does the same on one line.
std::string CompactJson(const Value& value);

}  // namespace muster::expr

#endif  // MUSTER_LIB_EXPR_JSON_H_

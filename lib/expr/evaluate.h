// Evaluates a parsed expression, whose contexts may hold unknowns.

#ifndef MUSTER_LIB_EXPR_EVALUATE_H_
#define MUSTER_LIB_EXPR_EVALUATE_H_

#include <cstddef>
#include <string_view>

#include "absl/status/statusor.h"
#include "lib/base/source.h"
#include "lib/expr/functions.h"
#include "lib/expr/syntax.h"
#include "lib/expr/value.h"

namespace muster::expr {

// A listener is told of every value that an evaluation reads from its contexts.
class ReadListener {
 public:
  virtual ~ReadListener() = default;

  // `path` is such as github.event.action. If `literal` is given, the evaluation only asked whether
  // the two are equal.
  virtual void Saw(const Node& path, const Value* literal) = 0;
};

// A context that no expression can name. It holds what the user says that unknown functions return.
inline constexpr std::string_view kGivenResults = "()";

// What an expression is evaluated against.
struct Scope {
  Object contexts;

  // These are the results of success(), failure() and cancelled().

  Condition success = true;
  Condition failure = false;
  bool cancelled = false;

  size_t max_text_bytes = kMaxTextBytes;
  ReadListener* listener = nullptr;
};

// Evaluates as far as unknowns allow: `false && unknown` is false. An error counts only if it is
// sure to be reached. It is FailedPrecondition if a value is missing rather than wrong, and sets
// `blame` to where the value is written.
absl::StatusOr<Value> Evaluate(const Node& node, const Scope& scope, Location* blame = nullptr);

}  // namespace muster::expr

#endif  // MUSTER_LIB_EXPR_EVALUATE_H_

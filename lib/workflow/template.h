// A part of a workflow in which any scalar may hold expressions, and its evaluation.

#ifndef MUSTER_LIB_WORKFLOW_TEMPLATE_H_
#define MUSTER_LIB_WORKFLOW_TEMPLATE_H_

#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "absl/functional/function_ref.h"
#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "lib/base/source.h"
#include "lib/expr/evaluate.h"
#include "lib/expr/syntax.h"
#include "lib/expr/value.h"

namespace muster::workflow {

struct Template {
  enum class Kind { kConstant, kExpression, kSequence, kMapping, kInsert };

  bool is_constant() const { return kind == Kind::kConstant; }

  // Returns the value with an unknown in place of every expression. A mapping with a computed key
  // is wholly unknown.
  expr::Value Skeleton() const;

  // Calls `visit` with each expression in it.
  void ForEachExpression(absl::FunctionRef<void(const expr::Node&)> visit) const;

  // Returns the unevaluated text, as GitHub shows it in the name of a skipped job.
  std::string Raw() const;

  Kind kind = Kind::kConstant;
  Location location;
  expr::Value constant;  // Whole subtrees with no expression are folded into one.
  std::shared_ptr<const expr::Node> expression;
  std::vector<Template> keys;  // Of a mapping. One of kind kInsert merges its value in.
  std::vector<Template> items;
};

// Evaluates a template. A list that an expression gives is spliced into the list around it. Errors
// set `blame`.
absl::StatusOr<expr::Value> Evaluate(const Template& part, const expr::Scope& scope,
                                     Location& blame);

// Returns the error for a value of the wrong type. `wanted` reads like "`runs-on` takes a label".
absl::Status WrongType(std::string_view wanted, const expr::Value& value, Location& blame);

}  // namespace muster::workflow

#endif  // MUSTER_LIB_WORKFLOW_TEMPLATE_H_

// The syntax tree of an expression.

#ifndef MUSTER_LIB_EXPR_SYNTAX_H_
#define MUSTER_LIB_EXPR_SYNTAX_H_

#include <string>
#include <string_view>
#include <vector>

#include "absl/functional/function_ref.h"
#include "lib/base/source.h"
#include "lib/expr/value.h"

namespace muster::expr {

struct Node {
  enum class Kind {
    kLiteral,
    kContext,
    kIndex,  // Its operands are a base and a key; `a.b` is `a['b']`.
    kWildcard,
    kCall,
    kNot,
    kAnd,  // Of two or more operands, as is kOr.
    kOr,
    kComparison,
    kText,  // Text with ${{ }} in it: the operands, joined.
  };

  // Returns the lower-case names in a path such as github.event.action, or none for other nodes.
  std::vector<std::string> Path() const;

  // Returns the context that a path starts from, or null if this is not a path.
  const Node* PathRoot() const;

  // Returns whether Path(), joined with dots, equals `dotted`.
  bool IsPath(std::string_view dotted) const;
  bool IsCallOf(std::string_view function) const;

  // Calls `visit` on this node and then on all below it.
  void Walk(absl::FunctionRef<void(const Node&)> visit) const;

  // Prints the expression with GitHub's spacing.
  std::string ToString() const;

  Kind kind = Kind::kLiteral;
  std::string name;  // Of a context, a function or a comparison's operator.
  Value literal;
  std::vector<Node> operands;
  Location location;
  int height = 1;
};

}  // namespace muster::expr

#endif  // MUSTER_LIB_EXPR_SYNTAX_H_

#include "lib/expr/syntax.h"

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

#include "absl/functional/function_ref.h"
#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "lib/base/containers.h"
#include "lib/base/unicode.h"
#include "lib/expr/describe.h"
#include "lib/expr/parser.h"
#include "lib/expr/value.h"

namespace muster::expr {
namespace {

std::string Operand(const Node& node) {
  const bool loose = node.kind == Node::Kind::kAnd || node.kind == Node::Kind::kOr ||
                     node.kind == Node::Kind::kComparison;
  return loose ? absl::StrCat("(", node.ToString(), ")") : node.ToString();
}

}  // namespace

const Node* Node::PathRoot() const {
  const Node* node = this;
  while (node->kind == Kind::kIndex && node->operands[1].literal.is_string())
    node = &node->operands.front();
  return node->kind == Kind::kContext ? node : nullptr;
}

std::vector<std::string> Node::Path() const {
  if (PathRoot() == nullptr) return {};
  std::vector<std::string> path(height);
  const Node* node = this;
  for (; node->kind == Kind::kIndex; node = &node->operands.front())
    path[node->height - 1] = absl::AsciiStrToLower(node->operands[1].literal.string());
  path.front() = absl::AsciiStrToLower(node->name);
  return path;
}

bool Node::IsPath(std::string_view dotted) const {
  const size_t dot = dotted.rfind('.');
  if (dot == std::string_view::npos) return kind == Kind::kContext && EqualsFolded(name, dotted);
  return kind == Kind::kIndex && operands[1].literal.is_string() &&
         EqualsFolded(operands[1].literal.string(), dotted.substr(dot + 1)) &&
         operands[0].IsPath(dotted.substr(0, dot));
}

bool Node::IsCallOf(std::string_view function) const {
  return kind == Kind::kCall && EqualsFolded(name, function);
}

void Node::Walk(absl::FunctionRef<void(const Node&)> visit) const {
  visit(*this);
  for (const Node& operand : operands) operand.Walk(visit);
}

std::string Node::ToString() const {
  switch (kind) {
    case Kind::kLiteral:
      return Describe(literal);
    case Kind::kContext:
      return name;
    case Kind::kIndex: {
      const Value& key = operands[1].literal;
      if (key.is_string() && IsIdentifier(key.string()))
        return absl::StrCat(Operand(operands[0]), ".", key.string());
      return absl::StrCat(Operand(operands[0]), "[", operands[1].ToString(), "]");
    }
    case Kind::kWildcard:
      return Operand(operands[0]) + ".*";
    case Kind::kCall:
      return absl::StrCat(name, "(", JoinMapped(operands, ", ", &Node::ToString), ")");
    case Kind::kNot:
      return "!" + Operand(operands[0]);
    case Kind::kComparison:
      return JoinMapped(operands, absl::StrCat(" ", name, " "), Operand);
    case Kind::kText:
      return JoinMapped(operands, "", [](const Node& part) {
        return part.literal.is_string() ? part.literal.string()
                                        : absl::StrCat("${{ ", part.ToString(), " }}");
      });
    default:
      return JoinMapped(operands, kind == Kind::kAnd ? " && " : " || ", [](const Node& operand) {
        return operand.kind == Kind::kComparison ? operand.ToString() : Operand(operand);
      });
  }
}

}  // namespace muster::expr

#include "lib/expr/evaluate.h"

#include <array>
#include <cstddef>
#include <optional>
#include <span>
#include <string>
#include <utility>
#include <variant>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "absl/strings/str_cat.h"
#include "lib/base/source.h"
#include "lib/base/status_macros.h"
#include "lib/expr/describe.h"
#include "lib/expr/functions.h"
#include "lib/expr/source.h"
#include "lib/expr/syntax.h"
#include "lib/expr/unknown.h"
#include "lib/expr/value.h"

namespace muster::expr {
namespace {

using Type = Unknown::Type;
using Result = absl::StatusOr<Value>;

Value CompareValues(const std::string& symbol, const Value& a, const Value& b) {
  if (symbol == "==") return FromCondition(Equals(a, b));
  if (symbol == "!=") return FromCondition(!Equals(a, b));
  if (a.is_unknown() || b.is_unknown()) {
    const auto with = [&](const Value& side) {
      return a.is_unknown() ? CompareValues(symbol, side, b) : CompareValues(symbol, a, side);
    };
    if (std::optional<Value> mapped = MapChoice(a.is_unknown() ? a : b, with))
      return *std::move(mapped);
    if (!a.is_unknown())
      return CompareValues((symbol[0] == '<' ? ">" : "<") + symbol.substr(1), b, a);
    return Derive(Unknown::Kind::kOperator, symbol, std::array{a, b}, Type::kBoolean);
  }
  const std::partial_ordering order = Compare(a, b);
  if (std::is_eq(order)) return Value::Boolean(symbol.ends_with('='));
  return Value::Boolean(symbol[0] == '<' ? std::is_lt(order) : std::is_gt(order));
}

// Applies a function to each alternative of the first argument that has some.
Result Apply(const Function& function, std::span<Value> arguments) {
  for (Value& argument : arguments) {
    if (!argument.is_unknown()) continue;
    const Value original = argument;
    const std::optional<Value> mapped = MapChoice(original, [&](const Value& side) {
      argument = side;
      const Result result = Apply(function, arguments);
      return result.ok() ? std::optional(*result) : std::nullopt;
    });
    argument = original;
    if (mapped) return *mapped;
  }
  return function.apply(arguments);
}

// Evaluates `left && right` or `left || right`, where `left` is unknown.
Value Combine(bool is_and, const Value& left, const Value& right) {
  const auto with = [&](const Value& side) { return IsTruthy(side) == is_and ? right : side; };
  if (std::optional<Value> mapped = MapChoice(left, with)) return *std::move(mapped);
  const Condition truth = Truth(left);
  // In `a && b || c`, the falsy value that `a` may have is never seen.
  const Unknown* choice = AsChoice(left);
  if (!is_and && choice != nullptr && choice->when == truth)
    return Choose(truth, choice->operands[0], right);
  return is_and ? Choose(truth, right, left) : Choose(truth, left, right);
}

class Evaluator {
 public:
  explicit Evaluator(const Scope& scope) : scope_(scope), text_budget_(scope.max_text_bytes) {}

  const Location& blame() const { return blame_; }

  Result Evaluate(const Node& node) {
    switch (node.kind) {
      case Node::Kind::kLiteral:
        return node.literal;
      case Node::Kind::kContext:
      case Node::Kind::kIndex:
        return node.PathRoot() != nullptr ? Read(node, nullptr) : Operator(node);
      case Node::Kind::kComparison:
        return Comparison(node);
      case Node::Kind::kAnd:
      case Node::Kind::kOr:
        return Chain(node.kind == Node::Kind::kAnd, node.operands);
      case Node::Kind::kCall:
        return Call(node);
      case Node::Kind::kText:
        return Text(node);
      default:
        return Operator(node);
    }
  }

 private:
  // Returns the value at a plain path such as github.event.action, without copying those on the
  // way. A value that is not a stored member is put in `made`.
  const Value& Lookup(const Node& path, Value& made) const {
    if (path.kind == Node::Kind::kContext) {
      const Value* context = scope_.contexts.Find(path.name);
      return context != nullptr ? *context : made;
    }
    const Value& base = Lookup(path.operands[0], made);
    const Value& key = path.operands[1].literal;
    const Value* member = base.Find(key.string());
    return member != nullptr ? *member : made = Index(base, key);
  }

  Value Read(const Node& path, const Value* compared_with) const {
    if (scope_.listener != nullptr) scope_.listener->Saw(path, compared_with);
    Value made;
    return Lookup(path, made);
  }

  Result Comparison(const Node& node) {
    const Node& left = node.operands[0];
    const Node& right = node.operands[1];
    if ((node.name == "==" || node.name == "!=") && right.kind == Node::Kind::kLiteral &&
        left.PathRoot() != nullptr)
      return CompareValues(node.name, Read(left, &right.literal), right.literal);
    ASSIGN_OR_RETURN(const std::vector<Value> sides, EvaluateAll(node.operands));
    return CompareValues(node.name, sides[0], sides[1]);
  }

  Result Operator(const Node& node) {
    ASSIGN_OR_RETURN(const Value first, Evaluate(node.operands[0]));
    if (node.kind == Node::Kind::kNot) return FromCondition(!Truth(first));
    if (node.kind == Node::Kind::kWildcard) return Wildcard(first);
    ASSIGN_OR_RETURN(const Value second, Evaluate(node.operands[1]));
    return Index(first, second);
  }

  absl::StatusOr<std::vector<Value>> EvaluateAll(std::span<const Node> nodes) {
    std::vector<Value> values(nodes.size());
    for (size_t i = 0; i < nodes.size(); ++i) {
      ASSIGN_OR_RETURN(values[i], Evaluate(nodes[i]));
    }
    return values;
  }

  // Stands for a part that may never be reached, and would fail if it were.
  static Value Unreachable(const Node& node, const Value& guard) {
    return Derive(Unknown::Kind::kNamed, node.ToString(), {&guard, 1}, Type::kAny);
  }

  Result Chain(bool is_and, std::span<const Node> operands) {
    ASSIGN_OR_RETURN(Value result, Evaluate(operands[0]));
    for (const Node& operand : operands.subspan(1)) {
      const Condition truth = Truth(result);
      if (truth.known() && truth.is_true() != is_and) break;
      if (truth.known()) {
        ASSIGN_OR_RETURN(result, Evaluate(operand));
      } else {
        const Result next = Evaluate(operand);
        result = Combine(is_and, result, next.ok() ? *next : Unreachable(operand, result));
      }
    }
    return result;
  }

  Result Fail(absl::Status status, const Value& culprit, const Node& node) {
    blame_ = culprit.origin().known() ? culprit.origin() : node.location;
    return status;
  }

  Result Join(std::span<const Value> parts, const Node& node) {
    if (absl::Status fits = SpendText(parts, text_budget_); !fits.ok()) return Fail(fits, {}, node);
    return Concatenate(parts).At(node.location);
  }

  Result Text(const Node& node) {
    ASSIGN_OR_RETURN(const std::vector<Value> parts, EvaluateAll(node.operands));
    return Join(parts, node);
  }

  Result Call(const Node& node) {
    if (node.name == "format") return Format(node);
    if (node.name == "case") return Case(node.operands);
    if (node.name == "always" || node.name == "cancelled")
      return Value::Boolean(node.name == "always" || scope_.cancelled);
    if (node.operands.empty() && (node.name == "success" || node.name == "failure")) {
      return FromCondition(node.name == "success" ? scope_.success : scope_.failure);
    }
    ASSIGN_OR_RETURN(std::vector<Value> arguments, EvaluateAll(node.operands));
    const Function* function = FindFunction(node.name);
    if (function == nullptr || function->apply == nullptr) {
      const Value* results = scope_.contexts.Find(kGivenResults);
      if (const Value* given = results == nullptr ? nullptr : results->Find(node.name))
        return *given;
      return NewUnknown({.name = Describe(UnknownCall(node.name, arguments, Type::kAny)),
                         .hint = absl::StrCat("--context '", node.name, "()=VALUE'"),
                         .location = node.location,
                         .kind = Source::Kind::kStep});
    }
    Result result = Apply(*function, arguments);
    const absl::Status status =
        result.ok() ? SpendText({&*result, 1}, text_budget_) : result.status();
    return status.ok() ? result : Fail(status, arguments[0], node);
  }

  Result Case(std::span<const Node> operands) {
    ASSIGN_OR_RETURN(Value predicate, Evaluate(operands[0]));
    if (operands.size() == 1) return predicate;
    if (predicate.is_boolean())
      return predicate.boolean() ? Evaluate(operands[1]) : Case(operands.subspan(2));
    if (!predicate.is_unknown()) {
      return Fail(absl::InvalidArgumentError("case predicate must evaluate to a boolean value"), {},
                  operands[0]);
    }
    const Result then = Evaluate(operands[1]);
    const Result otherwise = Case(operands.subspan(2));
    return Choose(Truth(predicate), then.ok() ? *then : Unreachable(operands[1], predicate),
                  otherwise.ok() ? *otherwise : Unreachable(operands[2], predicate));
  }

  Result Format(const Node& node) {
    ASSIGN_OR_RETURN(const Value pattern, Evaluate(node.operands[0]));
    const std::span<const Node> arguments = std::span(node.operands).subspan(1);
    if (pattern.is_unknown()) {
      return UnknownCall("format", EvaluateAll(node.operands).value_or(std::vector{pattern}),
                         Type::kText);
    }
    const auto pieces = SplitFormat(ToText(pattern), arguments.size());
    if (!pieces.ok()) return Fail(pieces.status(), pattern, node);
    std::vector<std::optional<Value>> evaluated(arguments.size());
    std::vector<Value> parts;
    for (const FormatPiece& piece : *pieces) {
      const size_t* position = std::get_if<size_t>(&piece);
      if (position != nullptr && !evaluated[*position]) {
        ASSIGN_OR_RETURN(evaluated[*position], Evaluate(arguments[*position]));
      }
      parts.push_back(position != nullptr ? *evaluated[*position]
                                          : Value::String(std::get<std::string>(piece)));
    }
    return Join(parts, node);
  }

  const Scope& scope_;
  size_t text_budget_;
  Location blame_;
};

}  // namespace

absl::StatusOr<Value> Evaluate(const Node& node, const Scope& scope, Location* blame) {
  Evaluator evaluator(scope);
  Result result = evaluator.Evaluate(node);
  if (!result.ok() && blame != nullptr) *blame = evaluator.blame();
  if (result.ok() && !result->origin().known()) *result = std::move(*result).At(node.location);
  return result;
}

}  // namespace muster::expr

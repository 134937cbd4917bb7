#include "lib/workflow/template.h"

#include <algorithm>
#include <cstddef>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/functional/function_ref.h"
#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "absl/strings/str_cat.h"
#include "lib/base/containers.h"
#include "lib/base/source.h"
#include "lib/base/status_macros.h"
#include "lib/base/wording.h"
#include "lib/expr/describe.h"
#include "lib/expr/evaluate.h"
#include "lib/expr/syntax.h"
#include "lib/expr/unknown.h"
#include "lib/expr/value.h"

namespace muster::workflow {
namespace {

using expr::Value;
using Result = absl::StatusOr<Value>;

// Returns an unknown for a container to which an unknown may add any number of items.
Value Shapeless(const Value& approximation) {
  return expr::Derive(expr::Unknown::Kind::kNamed, expr::Describe(approximation),
                      {&approximation, 1}, expr::Unknown::Type::kAny)
      .At(approximation.origin());
}

Result EvaluateSequence(const Template& list, const expr::Scope& scope, Location& blame) {
  expr::Array array;
  bool shape_is_known = true;
  for (const Template& item : list.items) {
    ASSIGN_OR_RETURN(Value value, Evaluate(item, scope, blame));
    const bool splices = item.kind == Template::Kind::kExpression;
    if (splices && value.is_unknown() && !expr::IsSurelyScalar(value)) shape_is_known = false;
    if (splices && value.is_array()) {
      Append(array.items, value.array().items);
    } else {
      array.items.push_back(std::move(value));
    }
  }
  Value result = Value::Of(std::move(array)).At(list.location);
  return shape_is_known ? result : Shapeless(result);
}

Result EvaluateMapping(const Template& mapping, const expr::Scope& scope, Location& blame) {
  expr::Object object;
  bool shape_is_known = true;
  for (size_t i = 0; i < mapping.keys.size(); ++i) {
    ASSIGN_OR_RETURN(Value value, Evaluate(mapping.items[i], scope, blame));
    ASSIGN_OR_RETURN(const Value key, Evaluate(mapping.keys[i], scope, blame));
    std::vector<expr::Object::Member> members;
    if (mapping.keys[i].kind != Template::Kind::kInsert) {
      shape_is_known &= !key.is_unknown();
      members.push_back(
          {expr::Display(key), key.is_unknown() ? Value::Of(expr::Array{{key, value}}) : value});
    } else if (value.is_object()) {
      members = value.object().members;
    } else if (value.is_unknown()) {
      shape_is_known = false;
      members.push_back({absl::StrCat("insert ", i), value});
    } else {
      return WrongType("`insert` takes a mapping", value, blame);
    }
    for (expr::Object::Member& member : members) {
      const size_t before = object.members.size();
      object.Set(member.name, std::move(member.value));
      if (object.members.size() > before) continue;
      blame = mapping.keys[i].location;
      return absl::InvalidArgumentError(absl::StrCat(Quote(member.name), " is already defined"));
    }
  }
  Value result = Value::Of(std::move(object)).At(mapping.location);
  return shape_is_known ? result : Shapeless(result);
}

}  // namespace

Value Template::Skeleton() const {
  if (is_constant()) return constant;
  if (kind == Kind::kSequence)
    return Value::Of(expr::Array{Mapped(items, &Template::Skeleton)}).At(location);
  if (kind != Kind::kMapping || !std::ranges::all_of(keys, &Template::is_constant)) {
    return expr::NewUnknown({"an expression"}).At(location);
  }
  expr::Object object;
  for (size_t i = 0; i < keys.size(); ++i)
    object.members.push_back({expr::ToText(keys[i].constant), items[i].Skeleton()});
  return Value::Of(std::move(object)).At(location);
}

void Template::ForEachExpression(absl::FunctionRef<void(const expr::Node&)> visit) const {
  if (expression != nullptr) visit(*expression);
  for (const Template& key : keys) key.ForEachExpression(visit);
  for (const Template& item : items) item.ForEachExpression(visit);
}

std::string Template::Raw() const {
  if (expression == nullptr) return expr::ToText(constant);
  const std::string text = expression->ToString();
  return expression->kind == expr::Node::Kind::kText ? text : absl::StrCat("${{ ", text, " }}");
}

Result Evaluate(const Template& part, const expr::Scope& scope, Location& blame) {
  switch (part.kind) {
    case Template::Kind::kExpression:
      return expr::Evaluate(*part.expression, scope, &blame);
    case Template::Kind::kSequence:
      return EvaluateSequence(part, scope, blame);
    case Template::Kind::kMapping:
      return EvaluateMapping(part, scope, blame);
    default:
      return part.constant;
  }
}

absl::Status WrongType(std::string_view wanted, const Value& value, Location& blame) {
  blame = value.origin();
  if (value.is_scalar() && expr::ToText(value).empty()) {
    return absl::FailedPreconditionError(absl::StrCat(wanted, ", but this is empty"));
  }
  std::string got = value.is_array() ? "a list" : "a mapping";
  if (value.is_scalar())
    got = value.is_string() ? "the string " + Quote(value.string()) : expr::ToText(value);
  return absl::InvalidArgumentError(absl::StrCat(wanted, ", not ", got));
}

}  // namespace muster::workflow

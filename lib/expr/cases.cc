#include "lib/expr/cases.h"

#include <utility>

#include "lib/base/containers.h"
#include "lib/expr/unknown.h"
#include "lib/expr/value.h"
#include "lib/logic/variable.h"

namespace muster::expr {

bool Cases::Holds(const Condition& condition) {
  if (condition.known()) return condition.is_true();
  const Condition so_far = given_ & current_;
  if (so_far.Implies(!condition)) return false;
  if (so_far.Implies(condition) || ++count_ > kMost) return true;
  pending_.push_back(current_ & !condition);
  current_ = current_ & condition;
  return true;
}

Value Cases::Settle(const Value& value) {
  if (!value.is_unknown()) return value;
  const Unknown& unknown = value.unknown();
  if (unknown.kind == Unknown::Kind::kChoice)
    return Settle(unknown.operands[Holds(unknown.when) ? 0 : 1]);
  if (unknown.kind == Unknown::Kind::kText)
    return Concatenate(Mapped(unknown.operands, [&](const Value& it) { return Settle(it); }));
  if (unknown.domain.type == Unknown::Type::kBoolean) return Value::Boolean(Holds(Truth(value)));
  for (const logic::Test& option : unknown.domain.values) {
    if (Holds(Passes(value, option))) return Value::String(option.written);
  }
  return value;
}

bool Cases::Next() {
  if (pending_.empty() || too_many()) return false;
  current_ = std::move(pending_.back());
  pending_.pop_back();
  return true;
}

}  // namespace muster::expr

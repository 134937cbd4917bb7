#include "lib/expr/unknown.h"

#include <algorithm>
#include <array>
#include <cstddef>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/functional/function_ref.h"
#include "absl/strings/match.h"
#include "lib/base/containers.h"
#include "lib/base/unicode.h"
#include "lib/expr/describe.h"
#include "lib/expr/source.h"
#include "lib/expr/value.h"
#include "lib/logic/variable.h"

namespace muster::expr {
namespace {

using Kind = Unknown::Kind;
using Type = Unknown::Type;
using logic::Test;

// Beyond these, a choice or a text is tested as a whole.
constexpr int kMostLeaves = 16;
constexpr size_t kMostJoinedParts = 16;
constexpr size_t kLongestOperand = 200;

Value Finish(std::shared_ptr<Unknown> unknown) {
  constexpr size_t kSizeCap = size_t{1} << 30;

  size_t size = unknown->name.size() + unknown->when.bytes();
  for (const Value& operand : unknown->operands)
    size += 1 + (operand.is_unknown() ? operand.unknown().size : RoughLength(operand));
  unknown->size =
      unknown->source != nullptr ? unknown->source->name.size() : std::min(size, kSizeCap);
  unknown->hash = HashOf(*unknown);
  return Value::Of(std::shared_ptr<const Unknown>(std::move(unknown)));
}

std::shared_ptr<Unknown> Start(Kind kind, Type type) {
  auto unknown = std::make_shared<Unknown>();
  unknown->kind = kind;
  unknown->domain.type = type;
  return unknown;
}

std::shared_ptr<Unknown> StartSource(Source&& source, Type type) {
  std::shared_ptr<Unknown> unknown = Start(Kind::kSource, type);
  unknown->source = std::make_shared<const Source>(std::move(source));
  return unknown;
}

Type TypeOf(const Value& value) {
  if (value.is_unknown()) return value.unknown().domain.type;
  if (value.is_boolean()) return Type::kBoolean;
  if (value.is_string()) return Type::kText;
  return value.is_scalar() ? Type::kScalar : Type::kAny;
}

bool IsBoolean(const Value& value) { return TypeOf(value) == Type::kBoolean; }

int LeavesOf(const Value& value) {
  if (!value.is_unknown()) return 1;
  return IsBoolean(value) ? 2 : value.unknown().leaves;
}

bool LeavesAreKnown(const Value& value) {
  return !value.is_unknown() || IsBoolean(value) || value.unknown().leaves_are_known;
}

Condition Either(const Condition& when, const Condition& yes, const Condition& no) {
  if (yes == no) return yes;
  if (no.is_true()) return !when | yes;
  if (yes.is_true() || yes == when) return when | no;
  return no == when ? when & yes : (when & yes) | (!when & no);
}

Condition KnownPasses(const Value& value, const Test& test) {
  if (test.kind == Test::Kind::kTruthy) return IsTruthy(value);
  if (test.kind == Test::Kind::kContains && value.is_array()) {
    const Value wanted = Value::String(test.written);
    return Condition::Any(
        Mapped(value.array().items, [&](const Value& it) { return Equals(it, wanted); }));
  }
  const bool as_numbers = test.kind == Test::Kind::kEqualsNumber ||
                          (test.kind == Test::Kind::kEqualsText && !value.is_string());
  if (as_numbers) return ToNumber(value) == test.number;
  return value.is_scalar() && test.Accepts(FoldCase(ToText(value)), 0);
}

// Turns a test of `known` joined with `rest` into tests of `rest` alone.
Condition PassesWithout(std::string_view known, bool at_start, const Value& rest,
                        const Test& test) {
  const std::string_view wanted = test.folded;
  const Test::Kind at_that_end = at_start ? Test::Kind::kStartsWith : Test::Kind::kEndsWith;
  const auto has_at = [](bool start, std::string_view text, std::string_view part) {
    return start ? text.starts_with(part) : text.ends_with(part);
  };
  const auto rest_passes = [&](Test::Kind kind, size_t used) {
    return Passes(rest, TextTest(kind, wanted.substr(at_start ? used : 0, wanted.size() - used)));
  };
  if (test.kind == at_that_end && has_at(at_start, known, wanted)) return true;
  if (test.kind == at_that_end || test.kind == Test::Kind::kEqualsText)
    return has_at(at_start, wanted, known) ? rest_passes(test.kind, known.size()) : false;
  const bool anywhere = test.kind == Test::Kind::kContains;
  if (anywhere && absl::StrContains(known, wanted)) return true;
  // The wanted text may also start in one part and end in the other.
  Condition passes = Passes(rest, test);
  for (size_t used = 1; used <= wanted.size(); ++used) {
    if (has_at(!at_start, known, wanted.substr(at_start ? 0 : wanted.size() - used, used)))
      passes = passes | rest_passes(anywhere ? at_that_end : Test::Kind::kEqualsText, used);
  }
  return passes;
}

std::optional<Condition> MeaningOfText(std::span<const Value> parts, const Test& test) {
  if (const Unknown* choice = AsChoice(parts.front());
      parts.size() == 1 && choice != nullptr && choice->leaves <= kMostLeaves)
    return Either(choice->when, Passes(Stringify(choice->operands[0]), test),
                  Passes(Stringify(choice->operands[1]), test));
  if (test.kind == Test::Kind::kTruthy) {
    // A falsy value such as 0 or false gives a truthy text.
    const bool has_text =
        std::ranges::any_of(parts, [](const Value& it) { return Truth(it).is_true(); });
    return has_text ? std::optional<Condition>(true) : std::nullopt;
  }
  if (test.kind == Test::Kind::kEqualsNumber || test.kind == Test::Kind::kMatches ||
      test.folded.size() > kLongestOperand)
    return std::nullopt;
  if (parts.front().is_string())
    return PassesWithout(FoldCase(parts.front().string()), /*at_start=*/true,
                         Concatenate(parts.subspan(1)), test);
  if (!parts.back().is_string()) return std::nullopt;
  return PassesWithout(FoldCase(parts.back().string()), /*at_start=*/false,
                       Concatenate(parts.first(parts.size() - 1)), test);
}

// Restates a test of an unknown in terms of its operands, if that is possible.
std::optional<Condition> MeaningOf(const Unknown& unknown, const Test& test) {
  if (unknown.kind == Kind::kText) return MeaningOfText(unknown.operands, test);
  if (unknown.kind == Kind::kSource && !unknown.operands.empty() &&
      test.kind != Test::Kind::kMatches)
    return Passes(unknown.operands[0], test);
  if (unknown.kind != Kind::kChoice || unknown.leaves > kMostLeaves ||
      test.kind == Test::Kind::kMatches)
    return std::nullopt;
  return Either(unknown.when, Passes(unknown.operands[0], test), Passes(unknown.operands[1], test));
}

// Unknown parts stand alone, and the known text between them is one part.
void AppendParts(std::span<const Value> parts, std::string& known, std::vector<Value>& joined) {
  for (const Value& part : parts) {
    if (!part.is_unknown()) {
      known += part.is_string() ? part.string() : ToText(part);
    } else if (const Unknown& inner = part.unknown();
               inner.kind == Kind::kText &&
               inner.operands.size() + joined.size() <= kMostJoinedParts &&
               inner.size <= kLongestPrinted) {
      AppendParts(inner.operands, known, joined);
    } else {
      if (!known.empty()) joined.push_back(Value::Of(std::exchange(known, "")));
      joined.push_back(part);
    }
  }
}

}  // namespace

Value NewUnknown(Source source, Type type) { return Finish(StartSource(std::move(source), type)); }

Value NewUnknown(Source source, logic::Domain domain) {
  std::shared_ptr<Unknown> unknown = StartSource(std::move(source), domain.type);
  unknown->domain = std::move(domain);
  return Finish(std::move(unknown));
}

Value NewUnknownText(Source source) {
  return NewUnknown(std::move(source), {.type = Type::kText, .never_blank = true});
}

Value NewUnknownOneOf(Source source, std::span<const std::string> values) {
  return NewUnknown(std::move(source), {.type = Type::kText,
                                        .never_blank = values.empty(),
                                        .values = Mapped(values, [](const std::string& it) {
                                          return TextTest(Test::Kind::kEqualsText, it);
                                        })});
}

Value NewAlias(Source source, const Value& definition) {
  if (!definition.is_unknown()) return definition;
  std::shared_ptr<Unknown> unknown = StartSource(std::move(source), TypeOf(definition));
  unknown->operands = {definition};
  return Finish(std::move(unknown));
}

Value NewUnknownContext(Source source, Type property_type,
                        Source::Kind (*kind_of_property)(std::string_view)) {
  std::shared_ptr<Unknown> unknown = StartSource(std::move(source), Type::kAny);
  unknown->property_type = property_type;
  unknown->kind_of_property = kind_of_property;
  return Finish(std::move(unknown));
}

Value Derive(Kind kind, std::string name, std::span<const Value> operands, Type type) {
  std::shared_ptr<Unknown> unknown = Start(kind, type);
  unknown->name = std::move(name);
  unknown->operands.assign(operands.begin(), operands.end());
  return Finish(std::move(unknown));
}

Value FromCondition(const Condition& condition) {
  if (condition.known()) return Value::Boolean(condition.is_true());
  std::shared_ptr<Unknown> unknown = Start(Kind::kCondition, Type::kBoolean);
  unknown->when = unknown->truth = condition;
  return Finish(std::move(unknown));
}

Value Choose(const Condition& when, const Value& then, const Value& otherwise) {
  if (when.known()) return when.is_true() ? then : otherwise;
  if (Same(then, otherwise)) return then;
  const Condition truth = Either(when, Truth(then), Truth(otherwise));
  if (IsBoolean(then) && IsBoolean(otherwise)) return FromCondition(truth);
  Type type = IsSurelyScalar(then) && IsSurelyScalar(otherwise) ? Type::kScalar : Type::kAny;
  if (TypeOf(then) == TypeOf(otherwise)) type = TypeOf(then);
  std::shared_ptr<Unknown> choice = Start(Kind::kChoice, type);
  choice->operands = {then, otherwise};
  choice->when = when;
  choice->truth = truth;
  choice->leaves = std::min(LeavesOf(then) + LeavesOf(otherwise), kMostLeaves + 1);
  choice->leaves_are_known = LeavesAreKnown(then) && LeavesAreKnown(otherwise);
  return Finish(std::move(choice));
}

const Unknown* AsChoice(const Value& value) {
  return value.is_unknown() && value.unknown().kind == Kind::kChoice ? &value.unknown() : nullptr;
}

std::optional<Value> MapChoice(const Value& value,
                               absl::FunctionRef<std::optional<Value>(const Value&)> operation) {
  if (!value.is_unknown() || !LeavesAreKnown(value) || LeavesOf(value) > kMostLeaves)
    return std::nullopt;
  const Unknown* choice = AsChoice(value);
  const auto map = [&](size_t side) {
    if (choice == nullptr) return operation(Value::Boolean(side == 0));
    const Value& leaf = choice->operands[side];
    return leaf.is_unknown() ? MapChoice(leaf, operation) : operation(leaf);
  };
  const std::optional<Value> then = map(0);
  const std::optional<Value> otherwise = map(1);
  if (!then || !otherwise) return std::nullopt;
  return Choose(choice != nullptr ? choice->when : Truth(value), *then, *otherwise);
}

Test TextTest(Test::Kind kind, std::string_view text) {
  return {kind, std::string(text), FoldCase(text), ParseNumber(text)};
}

Condition Passes(const Value& value, const Test& test) {
  if (!value.is_unknown()) return KnownPasses(value, test);
  const Unknown& unknown = value.unknown();
  if (test.kind == Test::Kind::kTruthy) {
    if (unknown.kind == Kind::kChoice || unknown.kind == Kind::kCondition) return unknown.truth;
  } else if (IsBoolean(value)) {
    return Either(Truth(value), KnownPasses(Value::Boolean(true), test),
                  KnownPasses(Value::Boolean(false), test));
  }
  std::optional<Condition> meaning = MeaningOf(unknown, test);
  // A choice between known values reads best as its own conditions.
  if (meaning && unknown.leaves_are_known) return *std::move(meaning);
  const bool is_part = test.kind == Test::Kind::kStartsWith || test.kind == Test::Kind::kEndsWith ||
                       test.kind == Test::Kind::kContains;
  if (is_part && test.folded.empty() && IsSurelyScalar(value)) return true;
  return Condition::Of({value.shared_unknown(), test, std::move(meaning)});
}

Condition Truth(const Value& value) {
  return value.is_unknown() ? Passes(value, {}) : Condition(IsTruthy(value));
}

Condition Equals(const Value& a, const Value& b) {
  if (a.is_string() && b.is_string()) return EqualsFolded(a.string(), b.string());
  if (!a.is_unknown()) return b.is_unknown() ? Equals(b, a) : Condition(std::is_eq(Compare(a, b)));
  if (b.is_string()) return Passes(a, TextTest(Test::Kind::kEqualsText, b.string()));
  if (b.is_scalar())
    return Passes(
        a, {.kind = Test::Kind::kEqualsNumber, .written = Describe(b), .number = ToNumber(b)});
  if (IsSurelyScalar(a) && (!b.is_unknown() || Same(a, b))) return b.is_unknown();
  return Truth(Derive(Kind::kOperator, "==", std::array{a, b}, Type::kBoolean));
}

Value Stringify(const Value& value) {
  if (TypeOf(value) == Type::kText) return value;
  if (!value.is_unknown()) return Value::Of(ToText(value)).At(value.origin());
  if (std::optional<Value> mapped = MapChoice(value, Stringify)) return *std::move(mapped);
  // Such a value is a string, or null where it would be empty.
  if (IsSurelyScalar(value) && AsChoice(value) == nullptr) return value;
  return Derive(Kind::kText, "", {&value, 1}, Type::kText);
}

Value Concatenate(std::span<const Value> parts) {
  std::string known;
  std::vector<Value> joined;
  AppendParts(parts, known, joined);
  if (joined.empty()) return Value::Of(std::move(known));
  if (!known.empty()) joined.push_back(Value::Of(std::move(known)));
  if (joined.size() == 1) return Stringify(joined.front());
  Value text = Derive(Kind::kText, "", joined, Type::kText);
  if (std::ranges::count_if(joined, &Value::is_unknown) > 1) return text;
  Value& unknown = *std::ranges::find_if(joined, &Value::is_unknown);
  const std::optional<Value> mapped = MapChoice(Value(unknown), [&](const Value& side) {
    unknown = side;
    return Concatenate(joined);
  });
  if (!mapped || !mapped->is_unknown()) return mapped.value_or(text);
  auto choice = std::make_shared<Unknown>(mapped->unknown());
  choice->shown = std::move(text);
  return Finish(std::move(choice));
}

bool IsSurelyScalar(const Value& value) { return TypeOf(value) != Type::kAny; }

}  // namespace muster::expr

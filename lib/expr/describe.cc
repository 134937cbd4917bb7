#include "lib/expr/describe.h"

#include <algorithm>
#include <array>
#include <cstddef>
#include <span>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_replace.h"
#include "lib/base/containers.h"
#include "lib/base/unicode.h"
#include "lib/expr/parser.h"
#include "lib/expr/unknown.h"
#include "lib/expr/value.h"
#include "lib/logic/condition.h"
#include "lib/logic/variable.h"

namespace muster::expr {

namespace {

using Kind = Unknown::Kind;

constexpr size_t kMostPrintedAtoms = 64;

// Prints unknowns as expressions, and stops once there is too much.
class Printer {
 public:
  explicit Printer(std::string& text, bool folds_names = false)
      : text_(text), start_(text.size()), folds_names_(folds_names) {}

  // With `as_name`, text is printed as it is, with ${{ }} around what is unknown.
  void Print(const Unknown& unknown, bool as_name = false) {
    as_name ? AddAsName(unknown) : Add(unknown);
    if (!is_full()) return;
    const std::string cut = Ellipsize(std::string_view(text_).substr(start_), kLongestPrinted / 8);
    text_.resize(start_);
    absl::StrAppendFormat(&text_, "%s<digest %x>", cut, unknown.hash);
  }

 private:
  bool is_full() const { return text_.size() - start_ > kLongestPrinted; }

  void AddName(std::string_view name) {
    text_ += folds_names_ ? absl::AsciiStrToLower(name) : name;
  }

  void AddAsName(const Unknown& unknown) {
    const Unknown& text = unknown.shown.is_unknown() ? unknown.shown.unknown() : unknown;
    if (text.kind != Kind::kText || text.operands.size() == 1) {
      text_ += "${{ ";
      Add(unknown);
      text_ += " }}";
      return;
    }
    for (const Value& part : text.operands) {
      if (is_full()) return;
      part.is_unknown() ? AddAsName(part.unknown()) : void(text_ += part.string());
    }
  }

  void Add(const Value& value) {
    value.is_unknown() ? Add(value.unknown()) : void(text_ += Describe(value));
  }

  void AddList(std::string_view before, std::span<const Value> values, std::string_view separator) {
    for (std::string_view next = before; const Value& value : values) {
      if (is_full()) return;
      text_ += std::exchange(next, separator);
      Add(value);
    }
    absl::StrAppend(&text_, values.empty() ? before : "", ")");
  }

  void AddCondition(const Condition& condition) {
    // The variables of its atoms may hold conditions in turn, so their bytes count too.
    const bool is_long =
        condition.size() > kMostPrintedAtoms || condition.bytes() > 4 * kLongestPrinted;
    AddName(is_long ? absl::StrFormat("<condition, digest %x>", condition.hash())
                    : condition.ToString());
  }

  void AddIndex(std::span<const Value> operands) {
    Add(operands[0]);
    if (operands.size() == 1) {
      text_ += ".*";
    } else if (operands[1].is_string() && IsIdentifier(operands[1].string())) {
      AddName("." + operands[1].string());
    } else {
      text_ += '[';
      Add(operands[1]);
      text_ += ']';
    }
  }

  void AddText(std::span<const Value> parts) {
    std::string pattern;
    std::vector<Value> arguments(1);
    for (const Value& part : parts) {
      pattern += part.is_unknown() ? absl::StrCat("{", arguments.size() - 1, "}")
                                   : Doubled(Doubled(part.string(), '{'), '}');
      if (part.is_unknown()) arguments.push_back(part);
    }
    arguments[0] = Value::Of(std::move(pattern));
    parts.size() == 1 ? Add(parts[0]) : AddList("format(", arguments, ", ");
  }

  void AddChoice(const Unknown& choice) {
    const Value& then = choice.operands[0];
    const Value& otherwise = choice.operands[1];
    if (then.is_unknown() && Truth(then) == choice.when) {
      AddList("(", choice.operands, " || ");
    } else if (otherwise.is_unknown() && Truth(otherwise) == choice.when) {
      AddList("(", std::array{otherwise, then}, " && ");
    } else {
      text_ += "case(";
      AddCondition(choice.when);
      AddList(", ", choice.operands, ", ");
    }
  }

  void Add(const Unknown& unknown) {
    if (is_full()) return;
    switch (unknown.kind) {
      case Kind::kSource:
        AddName(unknown.source->name);
        break;
      case Kind::kNamed:
        text_.append(unknown.name, 0, kLongestPrinted + 1);
        break;
      case Kind::kCall:
        AddList(unknown.name + "(", unknown.operands, ", ");
        break;
      case Kind::kOperator:
        AddList("(", unknown.operands, absl::StrCat(" ", unknown.name, " "));
        break;
      case Kind::kIndex:
        AddIndex(unknown.operands);
        break;
      case Kind::kText:
        AddText(unknown.operands);
        break;
      case Kind::kChoice:
        AddChoice(unknown);
        break;
      case Kind::kCondition: {
        const logic::Atom* atom = unknown.when.atom();
        const bool is_loose = atom == nullptr || IsEquality(*atom);
        text_ += is_loose ? "(" : "";
        AddCondition(unknown.when);
        text_ += is_loose ? ")" : "";
      }
    }
  }

  static bool IsEquality(const logic::Atom& atom) {
    return atom.test.kind == logic::Test::Kind::kEqualsText ||
           atom.test.kind == logic::Test::Kind::kEqualsNumber ||
           static_cast<const Unknown&>(*atom.variable).name == "==";
  }

  std::string& text_;
  size_t start_;
  bool folds_names_;
};

}  // namespace

void Unknown::Print(const logic::Test& test, bool holds, std::string& text) const {
  using TestKind = logic::Test::Kind;
  const std::string_view equals = holds ? " == " : " != ";
  if (name == "==") {
    absl::StrAppend(&text, Describe(operands[0]), equals, Describe(operands[1]));
    return;
  }
  const std::string operand =
      test.kind == TestKind::kEqualsNumber ? test.written : Describe(Value::String(test.written));
  if (test.kind == TestKind::kEqualsText || test.kind == TestKind::kEqualsNumber) {
    Printer(text).Print(*this);
    absl::StrAppend(&text, equals, operand);
    return;
  }
  constexpr auto kFunctions =
      std::to_array<std::pair<TestKind, std::string_view>>({{TestKind::kStartsWith, "startsWith("},
                                                            {TestKind::kEndsWith, "endsWith("},
                                                            {TestKind::kContains, "contains("},
                                                            {TestKind::kMatches, "matches("}});
  const auto* function =
      std::ranges::find(kFunctions, test.kind, &std::pair<TestKind, std::string_view>::first);
  absl::StrAppend(&text, holds ? "" : "!", function == kFunctions.end() ? "" : function->second);
  Printer(text).Print(*this);
  if (function != kFunctions.end()) absl::StrAppend(&text, ", ", operand, ")");
}

size_t RoughLength(const Value& value) {
  if (value.is_unknown()) return std::min(value.unknown().size, kLongestPrinted);
  return value.is_string() ? value.string().size() : 0;
}

std::string Doubled(std::string text, char special) {
  if (!absl::StrContains(text, special)) return text;
  return absl::StrReplaceAll(text, {{std::string(1, special), std::string(2, special)}});
}

std::string Describe(const Value& value) {
  switch (value.kind()) {
    case Value::Kind::kNull:
      return "null";
    case Value::Kind::kString:
      return absl::StrCat("'", Doubled(value.string(), '\''), "'");
    case Value::Kind::kArray:
      return absl::StrCat("[", JoinMapped(value.array().items, ", ", Describe), "]");
    case Value::Kind::kObject: {
      if (value.object().rest) return Describe(*value.object().rest);
      const auto member = [](const Object::Member& it) {
        return absl::StrCat(it.name, ": ", Describe(it.value));
      };
      return absl::StrCat("{", JoinMapped(value.object().members, ", ", member), "}");
    }
    case Value::Kind::kUnknown: {
      std::string text;
      Printer(text).Print(value.unknown());
      return text;
    }
    default:
      return ToText(value);
  }
}

std::string Display(const Value& value) {
  if (!value.is_unknown()) return value.is_scalar() ? ToText(value) : Describe(value);
  std::string text;
  Printer(text).Print(value.unknown(), /*as_name=*/true);
  return text;
}

std::string Canonical(const Value& value) {
  if (value.is_array())
    return absl::StrCat("[", JoinMapped(value.array().items, ",", Canonical), "]");
  if (value.is_unknown()) {
    std::string text;
    Printer(text, /*folds_names=*/true).Print(value.unknown());
    return text;
  }
  if (!value.is_object() || value.object().rest) return Describe(value);
  std::vector<std::string> members = Mapped(value.object().members, [](const Object::Member& it) {
    return absl::StrCat(it.name.size(), ":", FoldCase(it.name), Canonical(it.value));
  });
  std::ranges::sort(members);
  return absl::StrCat("{", absl::StrJoin(members, ","), "}");
}

bool Alike(const Value& a, const Value& b) {
  if (a.kind() != b.kind()) return false;
  if (a.is_string()) return a.string() == b.string();
  if (a.is_array()) return std::ranges::equal(a.array().items, b.array().items, Alike);
  if (!a.is_object() || a.object().rest || b.object().rest) return Describe(a) == Describe(b);
  return std::ranges::equal(a.object().members, b.object().members,
                            [](const Object::Member& x, const Object::Member& y) {
                              return x.name == y.name && Alike(x.value, y.value);
                            });
}

}  // namespace muster::expr

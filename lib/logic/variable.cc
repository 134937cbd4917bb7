#include "lib/logic/variable.h"

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "absl/strings/match.h"

namespace muster::logic {
namespace {

using Kind = Test::Kind;
using Type = Domain::Type;

bool CouldBeInNumber(std::string_view folded) {
  return folded.find_first_not_of("0123456789+-.ABCDEFOX \t\r\n") == std::string_view::npos ||
         absl::StrContains("-INFINITY", folded);
}

bool HasSegment(std::string_view text, std::string_view start) {
  for (size_t at = text.find(start); at != std::string_view::npos; at = text.find(start, at + 1)) {
    if (at == 0 || text[at - 1] == '/') return true;
  }
  return false;
}

bool IsExcluded(const Domain& domain, std::string_view folded) {
  return (!domain.never_contains.empty() && HasSegment(folded, domain.never_contains)) ||
         (domain.type == Type::kNumeric && !CouldBeInNumber(folded));
}

// `value` stands for one text in any case. Patterns are case-sensitive, so they may always fail.
bool TextAnswers(const Test& value, const Domain& domain, std::span<const Answer> answers) {
  if (IsExcluded(domain, value.folded) || (domain.never_blank && value.folded.empty()) ||
      (domain.type == Type::kNumeric && std::isnan(value.number)))
    return false;
  return std::ranges::all_of(answers, [&](const Answer& it) {
    return (it.test->kind == Kind::kMatches && !it.holds) ||
           it.test->Accepts(value.folded, value.number) == it.holds;
  });
}

bool IsAtStart(const Test& test) {
  return test.kind == Kind::kStartsWith || test.kind == Kind::kMatches;
}

// Whether a text that passes `test` can also give the other answer, if it is long enough.
bool LeavesRoomFor(const Test& test, const Answer& answer) {
  const Test& other = *answer.test;
  if (test.kind == Kind::kEqualsNumber) {
    if (other.kind == Kind::kEqualsNumber) return (test.number == other.number) == answer.holds;
    return !answer.holds || CouldBeInNumber(other.folded);
  }
  const std::string_view own = test.folded;
  const std::string_view theirs = other.folded;
  if (IsAtStart(test) && IsAtStart(other)) {
    if (answer.holds) return own.starts_with(theirs) || theirs.starts_with(own);
    return other.kind == Kind::kMatches || !own.starts_with(theirs);
  }
  if (test.kind == Kind::kEndsWith && other.kind == Kind::kEndsWith)
    return answer.holds ? own.ends_with(theirs) || theirs.ends_with(own) : !own.ends_with(theirs);
  return answer.holds || other.kind != Kind::kContains || !absl::StrContains(own, theirs);
}

bool CanBeText(const Domain& domain, std::span<const Answer> answers) {
  const auto is_answered_by = [&](const Test& value) {
    return TextAnswers(value, domain, answers);
  };
  if (!domain.values.empty()) return std::ranges::any_of(domain.values, is_answered_by);
  for (const auto& [test, holds] : answers) {
    if (!test->Narrows(holds)) continue;
    const bool tells_all = test->kind == Kind::kTruthy || test->kind == Kind::kEqualsText ||
                           (test->kind == Kind::kMatches && !test->fits);
    if (tells_all) return is_answered_by(*test);
    const auto has_room = [&](const Answer& other) { return LeavesRoomFor(*test, other); };
    if (IsExcluded(domain, test->folded) ||
        std::isnan(test->kind == Kind::kEqualsNumber ? test->number : 0) ||
        !std::ranges::all_of(answers, has_room))
      return false;
  }
  return true;
}

// Tries null, booleans and numbers, which compare as numbers, and containers, which equal nothing.
bool CanBeOther(const Domain& domain, std::span<const Answer> answers) {
  if (domain.type == Type::kText) return false;
  const auto is_equality = [](const Test& it) {
    return it.kind == Kind::kEqualsText || it.kind == Kind::kEqualsNumber;
  };
  std::optional<double> number;
  for (const auto& [test, holds] : answers) {
    if (test->Narrows(holds) && (is_equality(*test) || test->kind == Kind::kTruthy))
      number = test->number;
  }
  const bool may_be_list = !number && domain.type == Type::kAny;
  return std::ranges::all_of(answers, [&](const Answer& it) {
    const Test& test = *it.test;
    if (test.kind == Kind::kTruthy) return !number || (*number != 0) == it.holds;
    if (is_equality(test)) return !number || (*number == test.number) == it.holds;
    return !it.holds || (test.kind == Kind::kContains && may_be_list) ||
           test.folded.find_first_not_of("0123456789+-.E") == std::string::npos ||
           absl::StrContains("TRUE FALSE NAN -INFINITY", test.folded);
  });
}

}  // namespace

bool Test::operator==(const Test& other) const {
  if (kind != other.kind) return false;
  if (kind == Kind::kEqualsNumber) return number == other.number;
  return kind == Kind::kMatches ? written == other.written : folded == other.folded;
}

bool Test::Accepts(std::string_view other_folded, double other_number) const {
  switch (kind) {
    case Kind::kTruthy:
      return !other_folded.empty();
    case Kind::kEqualsText:
      return other_folded == folded;
    case Kind::kEqualsNumber:
      return other_number == number;
    case Kind::kStartsWith:
      return other_folded.starts_with(folded);
    case Kind::kEndsWith:
      return other_folded.ends_with(folded);
    case Kind::kContains:
      return absl::StrContains(other_folded, folded);
    case Kind::kMatches:
      break;
  }
  return fits ? fits(other_folded) : other_folded == folded;
}

bool CanAnswer(const Domain& domain, std::span<const Answer> answers) {
  for (const auto& [test, holds] : answers) {
    if (!test->Narrows(holds)) continue;
    const bool is_blank = test->kind == Kind::kTruthy ||
                          (test->kind == Kind::kEqualsNumber && test->number == 0) ||
                          (test->kind == Kind::kEqualsText && test->folded.empty());
    const auto is_opposite = [&](const Answer& other) {
      return other.holds != holds && *other.test == *test;
    };
    if ((is_blank && domain.never_blank) || std::ranges::any_of(answers, is_opposite)) return false;
  }
  return CanBeText(domain, answers) || CanBeOther(domain, answers);
}

}  // namespace muster::logic

#include "lib/expr/lexer.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/strings/ascii.h"
#include "absl/strings/charset.h"
#include "absl/strings/match.h"
#include "absl/strings/str_replace.h"
#include "lib/base/containers.h"
#include "lib/base/unicode.h"
#include "lib/expr/coerce.h"
#include "lib/expr/value.h"

namespace muster::expr {
namespace {

using Kind = Token::Kind;

constexpr std::array<std::string_view, 5> kKeywords = {"null", "true", "false", "NaN", "Infinity"};
constexpr absl::CharSet kNumberEnds =
    absl::CharSet("()[],!<>=&|") | absl::CharSet::AsciiWhitespace();
constexpr absl::CharSet kWordEnds = kNumberEnds | absl::CharSet::Char('.');

// The length of the white space that `text` starts with, in Unicode's sense.
size_t LeadingSpace(std::string_view text) {
  constexpr std::u32string_view kOthers = U"\u0085\u00A0\u1680\u2028\u2029\u202F\u205F\u3000";
  for (std::string_view rest = text; !rest.empty();) {
    const size_t length = text.size() - rest.size();
    const char32_t c = ConsumeCodePoint(rest);
    const bool is_space =
        c < 0x80 ? absl::ascii_isspace(c) : (c >= 0x2000 && c <= 0x200A) || Contains(kOthers, c);
    if (!is_space) return length;
  }
  return text.size();
}

// The first character and all up to the next of `ends`, or to any white space.
std::string_view RunFrom(std::string_view rest, const absl::CharSet& ends) {
  size_t end = 1;
  while (end < rest.size() && !ends.contains(rest[end]) &&
         (absl::ascii_isascii(rest[end]) || LeadingSpace(rest.substr(end)) == 0))
    ++end;
  return rest.substr(0, end);
}

Token ReadString(std::string_view rest) {
  size_t end = rest.find('\'', 1);
  while (end != std::string_view::npos && rest.substr(end).starts_with("''"))
    end = rest.find('\'', end + 2);
  if (end == std::string_view::npos) return {Kind::kInvalid, rest};
  std::string text(rest.substr(1, end - 1));
  if (absl::StrContains(text, '\'')) absl::StrReplaceAll({{"''", "'"}}, &text);
  return {.kind = Kind::kLiteral,
          .text = rest.substr(0, end + 1),
          .literal = Value::Of(std::move(text))};
}

Token ReadWord(std::string_view rest, bool is_property) {
  Token token{Kind::kLiteral, RunFrom(rest, kWordEnds)};
  if (is_property || !Contains(kKeywords, token.text)) {
    token.kind = IsIdentifier(token.text) ? Kind::kWord : Kind::kInvalid;
  } else if (token.text == "true" || token.text == "false") {
    token.literal = Value::Boolean(token.text == "true");
  } else if (token.text != "null") {
    token.literal = Value::Number(ParseNumber(token.text));
  }
  return token;
}

Token ReadToken(std::string_view rest, const Token& previous) {
  const char first = rest.front();
  if (absl::ascii_isalpha(first)) return ReadWord(rest, previous.text == ".");
  const bool after_operand = previous.kind == Kind::kSymbol
                                 ? absl::StrContains(")]*", previous.text)
                                 : previous.kind != Kind::kEnd;
  if (first == '\'') return ReadString(rest);
  if (absl::ascii_isdigit(first) || first == '-' || first == '+' ||
      (first == '.' && !after_operand)) {
    const std::string_view text = RunFrom(rest, kNumberEnds);
    const double number = ParseNumber(text);
    return {.kind = std::isnan(number) ? Kind::kInvalid : Kind::kLiteral,
            .text = text,
            .literal = Value::Number(number)};
  }
  for (const std::string_view pair : {"==", "!=", "<=", ">=", "&&", "||"}) {
    if (rest.starts_with(pair)) return {Kind::kSymbol, rest.substr(0, 2)};
  }
  if (absl::StrContains("()[],.*!<>", first)) return {Kind::kSymbol, rest.substr(0, 1)};
  return ReadWord(rest, previous.text == ".");
}

}  // namespace

std::vector<Token> Tokenize(std::string_view expression) {
  std::vector<Token> tokens;
  tokens.reserve(8);
  const Token start;
  std::string_view rest = expression.substr(LeadingSpace(expression));
  while (!rest.empty()) {
    Token token = ReadToken(rest, tokens.empty() ? start : tokens.back());
    token.offset = expression.size() - rest.size();
    rest.remove_prefix(token.text.size());
    rest.remove_prefix(LeadingSpace(rest));
    tokens.push_back(std::move(token));
  }
  tokens.push_back({.offset = expression.size()});
  return tokens;
}

bool IsIdentifier(std::string_view text) {
  const auto fits = [](char c) { return absl::ascii_isalnum(c) || c == '_' || c == '-'; };
  return !text.empty() && (absl::ascii_isalpha(text[0]) || text[0] == '_') &&
         std::ranges::all_of(text, fits);
}

}  // namespace muster::expr

#include "lib/expr/parser.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <variant>
#include <vector>

#include "absl/strings/ascii.h"
#include "absl/strings/charset.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"
#include "lib/base/containers.h"
#include "lib/base/source.h"
#include "lib/base/unicode.h"
#include "lib/base/wording.h"
#include "lib/expr/functions.h"
#include "lib/expr/syntax.h"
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

// Returns the first character and all up to the next of `ends`, or to any white space.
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

namespace {

// GitHub does not count parentheses toward its depth, but our stack does.
constexpr int kMaxNesting = 250;

// The levels of precedence, from the loosest to the tightest.
enum Level { kOrLevel, kAndLevel, kEqualityLevel, kOrderLevel, kUnaryLevel };

Level LevelOf(const Token& token) {
  if (token.kind != Token::Kind::kSymbol) return kUnaryLevel;
  if (token.text == "||") return kOrLevel;
  if (token.text == "&&") return kAndLevel;
  if (token.text == "==" || token.text == "!=") return kEqualityLevel;
  return token.text[0] == '<' || token.text[0] == '>' ? kOrderLevel : kUnaryLevel;
}

// The span of `part`, which starts at `offset`, without the white space around it.
Location SpanOf(std::string_view part, size_t offset, Locator locate) {
  const Location first = locate(offset);
  const size_t length = absl::StripTrailingAsciiWhitespace(part).size();
  return length <= 1 ? first : first.Through(locate(offset + length - 1));
}

// After the first error it acts as if the input had ended.
class Parser {
 public:
  Parser(std::string_view text, const Vocabulary& vocabulary, Locator locate)
      : tokens_(Tokenize(text)), vocabulary_(vocabulary) {
    places_.reserve(tokens_.size());
    for (const Token& token : tokens_) places_.push_back(SpanOf(token.text, token.offset, locate));
  }

  Parsed ParseAll() {
    const auto invalid = std::ranges::find(tokens_, Token::Kind::kInvalid, &Token::kind);
    if (invalid != tokens_.end()) {
      Unexpected(*invalid);
      error_->kind = SyntaxError::Kind::kLexing;
      return *error_;
    }
    if (Peek().kind == Token::Kind::kEnd) return Node{.location = places_[0]};
    Node root = ParseBinary(kOrLevel);
    if (Peek().kind != Token::Kind::kEnd) Unexpected(Peek());
    return error_ ? Parsed(*error_) : Parsed(std::move(root));
  }

 private:
  const Token& Peek() const { return error_ ? tokens_.back() : tokens_[next_]; }

  // Returns the span from the token at `first` to the last that was taken.
  Location Since(size_t first) const {
    return places_[first].Through(places_[std::max(next_, first + 1) - 1]);
  }

  bool Take(std::string_view symbol) {
    const bool found = Peek().kind == Token::Kind::kSymbol && Peek().text == symbol;
    next_ += found;
    return found;
  }

  void Expect(std::string_view symbol) {
    if (!Take(symbol)) Unexpected(Peek());
  }

  void Fail(const Token& at, std::string message) {
    if (!error_)
      error_ = {.message = std::move(message), .location = places_[&at - tokens_.data()]};
  }

  // The wording is GitHub's, so that users can search for it.
  void FailAt(const Token& at, std::string_view what, std::string_view advice = "") {
    Fail(at, absl::StrCat(what, ": '", Ellipsize(at.text, 100), "'", advice));
  }

  void Unexpected(const Token& token) {
    if (token.kind == Token::Kind::kEnd) {
      FailAt(tokens_[tokens_.size() - 2], "Unexpected end of expression");
    } else {
      FailAt(token, "Unexpected symbol",
             token.text.starts_with('"') ? "; strings take single quotes" : "");
    }
  }

  void Adopt(Node& parent, Node&& child) {
    parent.height = std::max(parent.height, child.height + 1);
    parent.operands.push_back(std::move(child));
    if (parent.height > kMaxExpressionDepth) TooDeep();
  }

  void TooDeep() {
    Fail(Peek(), absl::StrCat("Exceeded max expression depth ", kMaxExpressionDepth));
  }

  // Makes `node` the first operand of a new node in its place.
  void Wrap(Node& node, Node::Kind kind, std::string_view name = "") {
    Node parent{.kind = kind, .name = std::string(name)};
    parent.operands.reserve(2);
    Adopt(parent, std::move(node));
    node = std::move(parent);
  }

  // Takes the operators of this level and the tighter ones.
  Node ParseBinary(Level loosest) {
    const size_t first = next_;
    Node node = ParseUnary();
    for (Level level = LevelOf(Peek()); level >= loosest && level != kUnaryLevel;
         level = LevelOf(Peek())) {
      const std::string_view symbol = tokens_[next_++].text;
      const Node::Kind chain = level == kOrLevel ? Node::Kind::kOr : Node::Kind::kAnd;
      if (level >= kEqualityLevel) {
        Wrap(node, Node::Kind::kComparison, symbol);
      } else if (node.kind != chain) {
        Wrap(node, chain);
      }
      Adopt(node, ParseBinary(static_cast<Level>(level + 1)));
      node.location = Since(first);
    }
    return node;
  }

  Node ParseUnary() {
    if (++nesting_ > kMaxNesting) TooDeep();
    const size_t first = next_;
    const bool negates = Take("!");
    const bool indexable = !negates && Peek().kind != Token::Kind::kLiteral;
    Node node = negates ? ParseUnary() : ParsePrimary();
    if (negates) {
      Wrap(node, Node::Kind::kNot);
      node.location = Since(first);
    }
    while (indexable && ParseIndex(node)) node.location = Since(first);
    --nesting_;
    return node;
  }

  bool ParseIndex(Node& node) {
    const bool bracket = Take("[");
    if (!bracket && !Take(".")) return false;
    if (Take("*")) {
      Wrap(node, Node::Kind::kWildcard);
    } else if (bracket || Peek().kind == Token::Kind::kWord) {
      Wrap(node, Node::Kind::kIndex);
      Adopt(node, bracket ? ParseBinary(kOrLevel) : ParseProperty());
    } else {
      Unexpected(Peek());
    }
    if (bracket) Expect("]");
    return true;
  }

  Node ParseProperty() {
    const size_t word = next_++;
    return {.literal = Value::String(tokens_[word].text), .location = places_[word]};
  }

  Node ParsePrimary() {
    if (Take("(")) {
      Node inner = ParseBinary(kOrLevel);
      Expect(")");
      return inner;
    }
    const Token& token = Peek();
    if (token.kind != Token::Kind::kLiteral && token.kind != Token::Kind::kWord) {
      Unexpected(token);
      return {};
    }
    const size_t first = next_++;
    const Location& location = places_[first];
    if (token.kind == Token::Kind::kLiteral)
      return {.literal = token.literal.At(location), .location = location};
    Node node{.kind = Node::Kind::kContext, .name = std::string(token.text), .location = location};
    if (Take("(")) {
      ParseCall(token, node);
      node.location = Since(first);
    } else if (std::ranges::none_of(vocabulary_.contexts, [&](const std::string& name) {
                 return absl::EqualsIgnoreCase(name, token.text);
               })) {
      const std::string hint = DidYouMean(token.text, vocabulary_.contexts);
      FailAt(token, "Unrecognized named-value", hint.empty() ? vocabulary_.advice : hint);
    }
    return node;
  }

  bool Allows(const Function* function) const {
    if (function == nullptr) return vocabulary_.tolerates_unknown_functions;
    if (function->role == Function::Role::kStatus) return vocabulary_.status_functions;
    return function->role != Function::Role::kHashFiles || vocabulary_.hash_files;
  }

  void ParseCall(const Token& name, Node& call) {
    call.kind = Node::Kind::kCall;
    const Function* function = FindFunction(name.text);
    if (!Allows(function))
      FailAt(name, "Unrecognized function",
             function == nullptr ? "" : "; it is not available here");
    if (!Take(")")) {
      do {
        Adopt(call, ParseBinary(kOrLevel));
      } while (Take(","));
      Expect(")");
    }
    if (function == nullptr) return;
    call.name = function->name;
    if (call.operands.size() < function->least) FailAt(name, "Too few parameters supplied");
    if (call.operands.size() > function->most) FailAt(name, "Too many parameters supplied");
    if (call.name == "case" && call.operands.size() % 2 == 0) {
      FailAt(name, "Even number of parameters supplied, requires an odd number of parameters");
    }
  }

  std::vector<Token> tokens_;
  const Vocabulary& vocabulary_;
  std::vector<Location> places_;  // Of each token.
  size_t next_ = 0;
  int nesting_ = 0;
  std::optional<SyntaxError> error_;
};

// GitHub turns text with expressions into one call of format().
size_t LengthAsFormat(const Node& text) {
  size_t length = std::string_view("format('')").size();
  for (const Node& part : text.operands) {
    if (part.literal.is_string()) {
      const std::string& plain = part.literal.string();
      length += CountCodePoints(plain) + std::ranges::count_if(plain, [](char c) {
                  return c == '\'' || c == '{' || c == '}';
                });
    } else {
      length += std::string_view("{0}, ").size() + CountCodePoints(part.ToString());
    }
  }
  return length;
}

// The offset of the "}}" that closes an expression. One within quotes does not.
size_t FindClose(std::string_view text, size_t from) {
  bool quoted = false;
  for (size_t i = from; i + 1 < text.size(); ++i) {
    if (text[i] == '\'') quoted = !quoted;
    if (!quoted && text[i] == '}' && text[i + 1] == '}') return i;
  }
  return std::string_view::npos;
}

}  // namespace

Parsed Parse(std::string_view expression, const Vocabulary& vocabulary, Locator locate) {
  if (expression.size() > kMaxExpressionLength &&
      CountCodePoints(expression) > kMaxExpressionLength) {
    return SyntaxError{
        .message = absl::StrCat("Exceeded max expression length ", kMaxExpressionLength),
        .location = SpanOf(expression, 0, locate)};
  }
  return Parser(expression, vocabulary, locate).ParseAll();
}

Parsed ParseText(std::string_view text, const Vocabulary& vocabulary, Locator locate) {
  Node whole{.kind = Node::Kind::kText, .location = locate(0)};
  for (size_t at = 0; at < text.size() || whole.operands.empty();) {
    const size_t open = text.find("${{", at);
    if (open != at) {
      const std::string_view plain = text.substr(at, open - at);
      const Location place = SpanOf(plain, at, locate);
      whole.operands.push_back({.literal = Value::String(plain).At(place), .location = place});
    }
    if (open == std::string_view::npos) break;
    const size_t start = open + 3;
    const size_t close = FindClose(text, start);
    if (close == std::string_view::npos)
      return SyntaxError{.message = "this ${{ has no closing }}",
                         .location = SpanOf("${{", open, locate)};
    const std::string_view inner = text.substr(start, close - start);
    if (absl::StripAsciiWhitespace(inner).empty())
      return SyntaxError{.message = "this ${{ }} is empty",
                         .location = SpanOf(text.substr(open, close + 2 - open), open, locate)};
    Parsed parsed = Parse(inner, vocabulary, [&](size_t offset) { return locate(start + offset); });
    if (std::holds_alternative<SyntaxError>(parsed)) return parsed;
    whole.operands.push_back(std::get<Node>(std::move(parsed)));
    at = close + 2;
  }
  if (whole.operands.size() == 1) return std::move(whole.operands[0]);
  whole.location =
      whole.location.Through(locate(absl::StripTrailingAsciiWhitespace(text).size() - 1));
  if (text.size() > kMaxExpressionLength / 2 && LengthAsFormat(whole) > kMaxExpressionLength) {
    return SyntaxError{
        .message = absl::StrCat("Exceeded max expression length ", kMaxExpressionLength,
                                "; text with ${{ }} in it counts as one expression"),
        .location = whole.location};
  }
  return whole;
}

}  // namespace muster::expr

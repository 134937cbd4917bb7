// Tokenizes and parses GitHub's expressions, and text that holds them.

#ifndef MUSTER_LIB_EXPR_PARSER_H_
#define MUSTER_LIB_EXPR_PARSER_H_

#include <cstddef>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "absl/functional/function_ref.h"
#include "lib/base/source.h"
#include "lib/expr/syntax.h"
#include "lib/expr/value.h"

namespace muster::expr {

struct Token {
  enum class Kind { kEnd, kLiteral, kWord, kSymbol, kInvalid };

  Kind kind = Kind::kEnd;
  std::string_view text;
  size_t offset = 0;
  Value literal;
};

// The last token is kEnd.
std::vector<Token> Tokenize(std::string_view expression);

bool IsIdentifier(std::string_view text);

// GitHub's limits.
inline constexpr int kMaxExpressionLength = 21'000;
inline constexpr int kMaxExpressionDepth = 50;

// What an expression may use in one place.
struct Vocabulary {
  std::vector<std::string> contexts;
  bool status_functions = false;
  bool hash_files = false;

  // GitHub adds functions now and then, so in workflows an unknown one is no error.
  bool tolerates_unknown_functions = false;

  // Added to the message for a context or function that exists but is not available here.
  std::string advice;
};

struct SyntaxError {
  enum class Kind { kLexing, kParsing };

  Kind kind = Kind::kParsing;
  std::string message;
  Location location;
};

using Parsed = std::variant<Node, SyntaxError>;

// Maps a byte of the text to the span that it is written at. It is called with rising offsets.
using Locator = absl::FunctionRef<Location(size_t offset)>;

// Parses one expression. An empty one gives the literal null.
Parsed Parse(std::string_view expression, const Vocabulary& vocabulary, Locator locate);

// Parses text that may hold ${{ }}. Text that is exactly one of them keeps its value's type.
Parsed ParseText(std::string_view text, const Vocabulary& vocabulary, Locator locate);

}  // namespace muster::expr

#endif  // MUSTER_LIB_EXPR_PARSER_H_

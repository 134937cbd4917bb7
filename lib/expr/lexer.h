#ifndef MUSTER_LIB_EXPR_LEXER_H_
#define MUSTER_LIB_EXPR_LEXER_H_

#include <cstddef>
#include <string_view>
#include <vector>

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

}  // namespace muster::expr

#endif  // MUSTER_LIB_EXPR_LEXER_H_

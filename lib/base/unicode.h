#ifndef MUSTER_LIB_BASE_UNICODE_H_
#define MUSTER_LIB_BASE_UNICODE_H_

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>

namespace muster {

inline constexpr char32_t kInvalidCodePoint = 0xFFFFFFFF;

// Removes the first character of `text`, which must not be empty. A byte that starts no valid UTF-8
// sequence is removed alone and gives kInvalidCodePoint.
char32_t ConsumeCodePoint(std::string_view& text);

void AppendCodePoint(char32_t code_point, std::string& text);

// Removes a \uXXXX escape from the start of `text`, or two if they are a surrogate pair. Half a
// pair gives U+FFFD.
std::optional<char32_t> ConsumeUtf16Escape(std::string_view& text);

// The length of the longest prefix that is valid UTF-8.
size_t ValidUtf8Length(std::string_view text);

int CountCodePoints(std::string_view text);

// How many terminal cells `text` takes.
int DisplayWidth(std::string_view text);

// Upper-cases character by character, which is how GitHub ignores case.
std::string FoldCase(std::string_view text);
bool EqualsFolded(std::string_view a, std::string_view b);

// Cuts text of more than `limit` UTF-16 units so that it fits with a trailing "...".
std::string Ellipsize(std::string_view text, int limit);

}  // namespace muster

#endif  // MUSTER_LIB_BASE_UNICODE_H_

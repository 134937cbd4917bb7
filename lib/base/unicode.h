// Works on UTF-8 text: its characters, its width and its letter case.

#ifndef MUSTER_LIB_BASE_UNICODE_H_
#define MUSTER_LIB_BASE_UNICODE_H_

#include <algorithm>
#include <cstddef>
#include <optional>
#include <string>
#include <string_view>

namespace muster {

inline constexpr char32_t kInvalidCodePoint = 0xFFFFFFFF;

bool IsAscii(std::string_view text);

inline bool ContinuesCharacter(char byte) { return (byte & 0xC0) == 0x80; }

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

// Counts characters faster, for valid text. The text may be cut within a character.
inline int CountCharacterStarts(std::string_view text) {
  int count = 0;
  for (const char byte : text) count += !ContinuesCharacter(byte);
  return count;
}

// Returns how many terminal cells `text` takes.
int DisplayWidth(std::string_view text);

// Upper-cases character by character, which is how GitHub ignores case.
std::string FoldCase(std::string_view text);
bool EqualsFoldedSlowly(std::string_view a, std::string_view b);

inline bool EqualsFolded(std::string_view a, std::string_view b) {
  // Most names differ in their first letter, by more than the bit that holds an ASCII letter's
  // case.
  if (!a.empty() && !b.empty() && (a[0] & 0x80) == 0 && ((a[0] ^ b[0]) & ~0x20) != 0) return false;
  return a == b || EqualsFoldedSlowly(a, b);
}

// Returns the first item with this name, ignoring case, or null.
template <typename Range>
auto* FindFolded(Range& items, std::string_view name) {
  const auto found =
      std::ranges::find_if(items, [&](const auto& it) { return EqualsFolded(it.name, name); });
  return found == std::ranges::end(items) ? nullptr : &*found;
}

// Cuts text of more than `limit` UTF-16 units so that it fits with a trailing "...".
std::string Ellipsize(std::string_view text, int limit);

}  // namespace muster

#endif  // MUSTER_LIB_BASE_UNICODE_H_

#include "lib/base/unicode.h"

#include <simdutf.h>
#include <utf8proc.h>

#include <array>
#include <charconv>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"

namespace muster {
namespace {

constexpr char32_t kReplacementCharacter = 0xFFFD;

bool IsSurrogate(char32_t code_point) { return code_point >= 0xD800 && code_point <= 0xDFFF; }

std::optional<char32_t> JoinSurrogates(char32_t high, char32_t low) {
  if ((high & 0xFC00) != 0xD800 || (low & 0xFC00) != 0xDC00) return std::nullopt;
  return 0x10000 + ((high & 0x3FF) << 10 | (low & 0x3FF));
}

}  // namespace

bool IsAscii(std::string_view text) {
  // With no early exit, the compiler tests many bytes at once.
  unsigned char bits = 0;
  for (const char c : text) bits |= c;
  return absl::ascii_isascii(bits);
}

char32_t ConsumeCodePoint(std::string_view& text) {
  utf8proc_int32_t code_point = static_cast<unsigned char>(text.front());
  utf8proc_ssize_t length = 1;
  if (code_point >= 0x80) {
    length = utf8proc_iterate(reinterpret_cast<const utf8proc_uint8_t*>(text.data()),
                              static_cast<utf8proc_ssize_t>(text.size()), &code_point);
  }
  text.remove_prefix(length > 0 ? length : 1);
  return length > 0 ? static_cast<char32_t>(code_point) : kInvalidCodePoint;
}

void AppendCodePoint(char32_t code_point, std::string& text) {
  std::array<utf8proc_uint8_t, 4> bytes{};
  const auto length = utf8proc_encode_char(static_cast<utf8proc_int32_t>(code_point), bytes.data());
  text.append(bytes.begin(), bytes.begin() + length);
}

std::optional<char32_t> ConsumeUtf16Escape(std::string_view& text) {
  constexpr size_t kLength = 6;
  const auto peek = [&]() -> std::optional<char32_t> {
    uint16_t unit = 0;
    if (text.size() < kLength || !text.starts_with("\\u")) return std::nullopt;
    const char* end = text.begin() + kLength;
    if (std::from_chars(text.begin() + 2, end, unit, 16).ptr != end) return std::nullopt;
    return unit;
  };
  const std::optional<char32_t> first = peek();
  if (first) text.remove_prefix(kLength);
  if (!first || !IsSurrogate(*first)) return first;
  const std::optional<char32_t> paired = JoinSurrogates(*first, peek().value_or(0));
  if (paired) text.remove_prefix(kLength);
  return paired.value_or(kReplacementCharacter);
}

size_t ValidUtf8Length(std::string_view text) {
  return simdutf::validate_utf8_with_errors(text.data(), text.size()).count;
}

int CountCodePoints(std::string_view text) {
  int count = 0;
  for (; !text.empty(); ++count) ConsumeCodePoint(text);
  return count;
}

int DisplayWidth(std::string_view text) {
  int width = 0;
  while (!text.empty()) {
    const char32_t c = ConsumeCodePoint(text);
    const bool simple = c < 0x80 || c == kInvalidCodePoint;
    width += simple ? 1 : utf8proc_charwidth(static_cast<utf8proc_int32_t>(c));
  }
  return width;
}

std::string FoldCase(std::string_view text) {
  if (IsAscii(text)) return absl::AsciiStrToUpper(text);
  std::string folded;
  while (!text.empty()) {
    const char first_byte = text.front();
    const char32_t c = ConsumeCodePoint(text);
    if (c == kInvalidCodePoint) {
      folded += first_byte;
      continue;
    }
    const char32_t upper = utf8proc_toupper(static_cast<utf8proc_int32_t>(c));
    // .NET never folds a letter into ASCII: dotless i stays apart from I.
    AppendCodePoint(c >= 0x80 && upper < 0x80 ? c : upper, folded);
  }
  return folded;
}

bool EqualsFoldedSlowly(std::string_view a, std::string_view b) {
  for (size_t i = 0; i < a.size() && i < b.size(); ++i) {
    if (!absl::ascii_isascii(a[i])) return FoldCase(a) == FoldCase(b);
    if (a[i] != b[i] && absl::ascii_toupper(a[i]) != absl::ascii_toupper(b[i])) return false;
  }
  return a.size() == b.size();
}

std::string Ellipsize(std::string_view text, int limit) {
  constexpr std::string_view kEllipsis = "...";
  if (std::ssize(text) <= limit) return std::string(text);
  int units = 0;
  size_t kept = 0;
  for (std::string_view rest = text; !rest.empty();) {
    const char32_t c = ConsumeCodePoint(rest);
    units += c > 0xFFFF && c != kInvalidCodePoint ? 2 : 1;
    if (units > limit) return absl::StrCat(text.substr(0, kept), kEllipsis);
    if (units + std::ssize(kEllipsis) <= limit) kept = text.size() - rest.size();
  }
  return std::string(text);
}

}  // namespace muster

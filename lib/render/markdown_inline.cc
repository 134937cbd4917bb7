#include "lib/render/markdown_inline.h"

#include <cstddef>
#include <vector>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "lib/base/containers.h"
#include "lib/base/escape.h"

namespace muster::render {
namespace {

using CodeWriter = std::string (*)(std::string_view);

std::string HtmlCode(std::string_view text) {
  return absl::StrCat("<code>", HtmlEntities(text), "</code>");
}

// Backticks read better in the source, but cannot hold everything within a table.
std::string MarkdownCode(std::string_view text) {
  const bool harmless = text.find_first_of("`|<>\\") == std::string_view::npos &&
                        !text.starts_with(' ') && !text.ends_with(' ');
  return harmless ? absl::StrCat("`", text, "`") : HtmlCode(text);
}

bool IsPlainWord(std::string_view word) {
  if (word.ends_with(':')) word.remove_suffix(1);
  for (size_t i = 0; i < word.size(); ++i) {
    const char c = word[i];
    const bool within_word = i > 0 && i + 1 < word.size() && absl::ascii_isalnum(word[i - 1]) &&
                             absl::ascii_isalnum(word[i + 1]);
    const bool price = c == '$' && i + 1 < word.size() && absl::ascii_isdigit(word[i + 1]);
    if (!absl::ascii_isalnum(c) && absl::ascii_isascii(c) &&
        !absl::StrContains(",.;()'\"?%+-/=", c) && !price && (c != '_' || !within_word)) {
      return false;
    }
  }
  return !absl::StrContainsIgnoreCase(word, "www.") && !absl::StrContainsIgnoreCase(word, "gh-");
}

std::string Words(std::string_view text, CodeWriter code) {
  const std::vector<std::string_view> words = absl::StrSplit(text, ' ');
  return JoinMapped(words, " ", [&](std::string_view word) {
    return IsPlainWord(word) ? std::string(word) : code(word);
  });
}

std::string Inline(const Line& line, CodeWriter code) {
  std::string result;
  for (const Span& span : line.spans) {
    const std::string text = Printable(span.text);
    if (text.empty()) continue;
    std::string part = span.style == Style::kName ? code(text) : Words(text, code);
    if (span.style == Style::kStrong) part = absl::StrCat("<b>", part, "</b>");
    // Two code spans that touch would read as one with a doubled backtick in it.
    absl::StrAppend(&result, result.ends_with('`') && part.starts_with('`') ? " " : "", part);
  }
  return result;
}

}  // namespace

std::string InlineMarkdown(const Line& line) {
  std::string text(absl::StripAsciiWhitespace(Inline(line, MarkdownCode)));
  // At the start of a block these would open a list or underline a heading.
  const size_t marker = text.find_first_not_of("0123456789");
  const bool numbered =
      marker != std::string::npos && marker > 0 && absl::StrContains(".)", text[marker]);
  const bool bulleted = marker == 0 && absl::StrContains("+-=", text[0]);
  if ((numbered || bulleted) && !absl::ascii_isalnum(text[marker + 1])) text.insert(marker, "\\");
  return text;
}

std::string InlineHtml(const Line& line) { return Inline(line, HtmlCode); }

std::string HtmlEntities(std::string_view text) {
  std::string escaped;
  for (const char c : text) {
    if (absl::StrContains("&<>\"`|\\*_~[]$@", c)) {
      absl::StrAppend(&escaped, "&#", static_cast<int>(c), ";");
    } else {
      escaped += c;
    }
  }
  return escaped;
}

}  // namespace muster::render

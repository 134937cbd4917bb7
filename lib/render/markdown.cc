#include "lib/render/markdown.h"

#include <cstddef>
#include <string_view>
#include <utility>
#include <variant>
#include <vector>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "absl/strings/strip.h"
#include "lib/base/containers.h"
#include "lib/base/wording.h"
#include "lib/render/document.h"
#include "re2/re2.h"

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
    // GitHub links a reference to an issue only outside code.
    static constexpr LazyRE2 kIssue = {R"(([\w.-]+/[\w.-]+)?#\d+|https://[\w./-]+/\d+)"};
    if (span.style == Style::kIssue && RE2::FullMatch(text, *kIssue)) part = text;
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

namespace {

constexpr std::string_view kCloseFold = "\n</details>\n";
constexpr size_t kRoomForEnding = 200;

class MarkdownWriter {
 public:
  explicit MarkdownWriter(size_t most_bytes) : most_bytes_(most_bytes) {}

  std::string Finish() && {
    if (dropped_ > 0) {
      absl::StrAppend(&text_, "\n<b>Cut to fit: ", Count(dropped_, "more line"),
                      " not shown.</b> `--format text` has everything.\n");
    }
    return DisarmWorkflowCommands(text_);
  }

  void Write(const Document& document) {
    for (const Block& block : document) {
      if (dropped_ == 0 && !text_.empty()) text_ += '\n';
      std::visit([this](const auto& part) { Write(part); }, block);
    }
  }

 private:
  bool Add(std::string_view lines) {
    if (dropped_ > 0 || text_.size() + lines.size() + kRoomForEnding > most_bytes_) {
      ++dropped_;
      return false;
    }
    absl::StrAppend(&text_, lines, "\n");
    return true;
  }

  void Write(const Line& line) { Add(InlineMarkdown(line)); }

  void Write(const Table& table) {
    std::string titles = "|";
    std::string rule = "|";
    for (const std::string& title : table.titles) {
      absl::StrAppend(&titles, " ", InlineMarkdown({std::string(absl::StripSuffix(title, ">"))}),
                      " |");
      rule += title.ends_with('>') ? "--:|" : "---|";
    }
    Add(absl::StrCat(titles, "\n", rule));
    for (const std::vector<Span>& row : table.rows) {
      const auto cell = [](const Span& span) { return InlineMarkdown({span}); };
      Add(absl::StrCat("| ", JoinMapped(row, " | ", cell), " |"));
    }
  }

  void Write(const Items& items, size_t indent = 0) {
    for (const Item& item : items) {
      Add(absl::StrCat(std::string(indent, ' '), "- ", InlineMarkdown(item.line)));
      Write(item.details, indent + 2);
    }
  }

  void Write(const Snippet& snippet) {
    const std::vector<std::string_view> lines =
        absl::StrSplit(absl::StripSuffix(snippet.text, "\n"), '\n');
    std::string fence = "```";
    while (absl::StrContains(snippet.text, fence)) fence += '`';
    Add(absl::StrCat(fence, "\n", JoinMapped(lines, "\n", Printable), "\n", fence));
  }

  void Write(const Diagram& diagram) {
    Add(absl::StrCat("<details><summary>", InlineHtml(diagram.title), "</summary>\n\n```mermaid\n",
                     diagram.mermaid, "```\n\n</details>"));
  }

  void Write(const Section& section) {
    const bool opened =
        Add(section.folded
                ? absl::StrCat("<details><summary>", InlineHtml(section.title), "</summary>")
                : absl::StrCat(std::string(depth_, '#'), " ", InlineMarkdown(section.title)));
    ++depth_;
    Write(section.body);
    --depth_;
    if (opened && section.folded) text_ += kCloseFold;
  }

  size_t most_bytes_;
  std::string text_;
  int depth_ = 3;
  int dropped_ = 0;
};

}  // namespace

std::string ToMarkdown(const Document& document, size_t most_bytes) {
  MarkdownWriter writer(most_bytes);
  writer.Write(document);
  return std::move(writer).Finish();
}

}  // namespace muster::render

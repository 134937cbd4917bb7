#include "lib/render/markdown.h"

#include <string_view>
#include <utility>
#include <variant>
#include <vector>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "absl/strings/strip.h"
#include "lib/base/containers.h"
#include "lib/base/escape.h"
#include "lib/base/wording.h"
#include "lib/render/markdown_inline.h"

namespace muster::render {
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

// Writes a Document as plain text, with colours for a terminal.

#include <algorithm>
#include <cstddef>
#include <numeric>
#include <optional>
#include <string_view>
#include <utility>
#include <variant>
#include <vector>

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "absl/strings/strip.h"
#include "lib/base/unicode.h"
#include "lib/base/wording.h"
#include "lib/render/document.h"

namespace muster::render {
namespace {

// Longer cells stick out, so that one of them does not push a whole column off the screen.
constexpr int kWidestAlignedCell = 110;

std::string_view AnsiCode(Style style) {
  switch (style) {
    case Style::kStrong:
      return "1";
    case Style::kFaint:
      return "2";
    case Style::kBad:
      return "31";
    case Style::kGood:
      return "32";
    case Style::kNotice:
      return "33";
    default:
      return "";
  }
}

class TextWriter {
 public:
  TextWriter(bool color, std::optional<int> width) : color_(color), width_(width) {}

  const std::string& text() const { return text_; }

  void Write(const Document& document) {
    bool is_first = true;
    for (const Block& block : document) {
      if (std::holds_alternative<Diagram>(block)) continue;
      if (!std::exchange(is_first, false)) text_ += '\n';
      std::visit([this](const auto& part) { Write(part); }, block);
    }
  }

 private:
  void Write(const Diagram& /*diagram*/) {}

  void Write(const Line& line) {
    width_ ? WriteBroken(line, *width_ - indent_) : WriteUnbroken(line);
  }

  void WriteBroken(const Line& line, int room) {
    Line part;
    int used = 0;
    for (const Span& span : line.spans) {
      for (std::string_view rest = span.text; !rest.empty();) {
        const Span word = Cut({span.style, rest.substr(0, rest.find(' ', 1))}, room - 2);
        rest.remove_prefix(std::min(rest.find(' ', 1), rest.size()));
        if (used + Width(word) > room) {
          WriteUnbroken(std::exchange(part, {word.text.starts_with(' ') ? " " : "  "}));
          used = 2;
        }
        part += {word};
        used += Width(word);
      }
    }
    WriteUnbroken(part);
  }

  void WriteUnbroken(const Line& line) {
    // Adjacent spans are escaped together, because two harmless ones can form a workflow command.
    std::string shown;
    std::string run;
    for (const Span& span : line.spans) {
      if (!color_ || AnsiCode(span.style).empty()) {
        run += span.text;
      } else {
        absl::StrAppend(&shown, Printable(std::exchange(run, "")), "\x1b[", AnsiCode(span.style),
                        "m", Printable(span.text), "\x1b[0m");
      }
    }
    shown += Printable(run);
    absl::StripTrailingAsciiWhitespace(&shown);
    absl::StrAppend(&text_, std::string(shown.empty() ? 0 : indent_, ' '), shown, "\n");
  }

  void Write(const Table& table) {
    std::vector<Span> header;
    std::vector<int> widths;
    for (const std::string& title : table.titles) {
      header.push_back(Faint(absl::StripSuffix(title, ">")));
      widths.push_back(Width(header.back()));
    }
    for (const std::vector<Span>& row : table.rows) {
      for (size_t i = 0; i < row.size(); ++i) {
        if (const int width = Width(row[i]); width_ || width <= kWidestAlignedCell)
          widths[i] = std::max(widths[i], width);
      }
    }
    const auto taken = [&] {
      return std::accumulate(widths.begin(), widths.end(), indent_) + 2 * std::ssize(widths);
    };
    while (width_ && taken() > *width_) --*std::ranges::max_element(widths);
    const auto write_row = [&](const std::vector<Span>& row) {
      Line line;
      for (size_t i = 0; i < row.size(); ++i) {
        const Span cell = width_ ? Cut(row[i], widths[i]) : row[i];
        const std::string padding(std::max(0, widths[i] - Width(cell)), ' ');
        line +=
            table.titles[i].ends_with('>') ? Line{padding, cell, "  "} : Line{cell, padding, "  "};
      }
      WriteUnbroken(line);
    };
    write_row(header);
    for (const std::vector<Span>& row : table.rows) write_row(row);
  }

  void Write(const Items& items) {
    for (const Item& item : items) {
      Write(item.line);
      Indented(item.details);
    }
  }

  void Write(const Snippet& snippet) {
    Items lines;
    for (const auto line : absl::StrSplit(absl::StripSuffix(snippet.text, "\n"), '\n')) {
      lines.push_back({{Name(line)}});
    }
    Indented(lines);
  }

  void Write(const Section& section) {
    Line title = section.title;
    for (Span& span : title.spans) {
      if (AnsiCode(span.style).empty()) span.style = Style::kStrong;
    }
    Write(title);
    Indented(section.body);
  }

  template <typename Part>
  void Indented(const Part& part) {
    indent_ += 2;
    Write(part);
    indent_ -= 2;
  }

  static int Width(const Span& span) { return DisplayWidth(Printable(span.text)); }

  static Span Cut(const Span& span, int width) {
    Span cut = span;
    for (int limit = width; limit > 0 && Width(cut) > width; --limit)
      cut.text = Ellipsize(span.text, limit);
    return cut;
  }

  bool color_;
  std::optional<int> width_;
  int indent_ = 0;
  std::string text_;
};

}  // namespace

std::string ToText(const Document& document, bool color, std::optional<int> width) {
  TextWriter writer(color, width);
  writer.Write(document);
  return DisarmWorkflowCommands(writer.text());
}

}  // namespace muster::render

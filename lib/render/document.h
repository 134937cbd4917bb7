// The format-neutral form of a report, and its writers for text and HTML. The writers escape every
// span, so a report need not tell its own words from those that came from a user's file.

#ifndef MUSTER_LIB_RENDER_DOCUMENT_H_
#define MUSTER_LIB_RENDER_DOCUMENT_H_

#include <initializer_list>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <variant>
#include <vector>

#include "lib/base/containers.h"

namespace muster::render {

enum class Style { kPlain, kName, kStrong, kFaint, kGood, kBad, kNotice, kIssue };

struct Span {
  // NOLINTBEGIN(google-explicit-constructor): plain text is the usual span.
  Span(std::string plain) : text(std::move(plain)) {}
  Span(const char* plain) : text(plain) {}
  // NOLINTEND(google-explicit-constructor)
  Span(Style look, std::string_view words) : text(words), style(look) {}

  std::string text;
  Style style = Style::kPlain;
  std::string link;  // A URL, or empty. Only HTML shows it.
};

inline Span Name(std::string_view text) { return {Style::kName, text}; }
inline Span Strong(std::string_view text) { return {Style::kStrong, text}; }
inline Span Faint(std::string_view text) { return {Style::kFaint, text}; }
inline Span Good(std::string_view text) { return {Style::kGood, text}; }
inline Span Bad(std::string_view text) { return {Style::kBad, text}; }
inline Span Notice(std::string_view text) { return {Style::kNotice, text}; }

struct Line {
  Line() = default;
  Line(std::initializer_list<Span> parts) : spans(parts) {}

  Line& operator+=(const Line& more) {
    Append(spans, more.spans);
    return *this;
  }

  std::vector<Span> spans;
};

struct Table {
  // A title that ends in '>' marks a column of numbers, which is aligned to the right.
  std::vector<std::string> titles;
  std::vector<std::vector<Span>> rows;
};

struct Item {
  Line line;
  std::vector<Item> details;
};

using Items = std::vector<Item>;

// Lines to be copied as they are.
struct Snippet {
  std::string text;
};

// A picture. Markdown has it in a fold under its title, and the other formats leave it out.
struct Diagram {
  Line title;
  std::string mermaid;  // As ToMermaid writes it.
};

struct Section;
using Block = std::variant<Line, Table, Items, Snippet, Diagram, Section>;
using Document = std::vector<Block>;

struct Section {
  Line title;
  Document body;
  bool folded = false;  // Whether it starts collapsed in Markdown and HTML.
};

// With a `width`, longer lines are broken and the widest cells of a table are cut.
std::string ToText(const Document& document, bool color, std::optional<int> width = std::nullopt);

// Escapes text for an HTML element or a quoted attribute.
std::string HtmlText(std::string_view text);

// Writes a document as the elements of a page's body.
std::string ToHtml(const Document& document);

// Returns a whole page around `body`, which is HTML. The page loads no files, and its tables sort.
// `style` is added to the style sheet.
std::string HtmlPage(std::string_view title, std::string_view body, std::string_view style = "");

}  // namespace muster::render

#endif  // MUSTER_LIB_RENDER_DOCUMENT_H_

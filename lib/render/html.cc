// Writes a Document as HTML.

#include <array>
#include <cstddef>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "absl/functional/overload.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/str_split.h"
#include "absl/strings/strip.h"
#include "lib/base/containers.h"
#include "lib/base/wording.h"
#include "lib/render/document.h"

namespace muster::render {
namespace {

std::string LineHtml(const Line& line) {
  constexpr std::array kClasses = {"", "name", "strong", "faint", "good", "bad", "notice"};
  return JoinMapped(line.spans, "", [&](const Span& span) {
    if (span.style == Style::kPlain) return HtmlText(span.text);
    return absl::StrCat("<span class=\"", kClasses.at(static_cast<int>(span.style)), "\">",
                        HtmlText(span.text), "</span>");
  });
}

std::string ItemsHtml(const Items& items) {
  if (items.empty()) return "";
  return absl::StrCat("<ul>",
                      JoinMapped(items, "",
                                 [](const Item& item) {
                                   return absl::StrCat("<li>", LineHtml(item.line),
                                                       ItemsHtml(item.details), "</li>");
                                 }),
                      "</ul>\n");
}

std::string TableHtml(const Table& table) {
  const auto cell = [&](std::string_view tag, size_t column, const Span& span) {
    return absl::StrCat("<", tag, table.titles[column].ends_with('>') ? " class=\"number\">" : ">",
                        LineHtml({span}), "</", tag, ">");
  };
  std::string html = "<div class=\"wide\"><table><tr>";
  for (size_t i = 0; i < table.titles.size(); ++i)
    html += cell("th", i, std::string(absl::StripSuffix(table.titles[i], ">")));
  for (const std::vector<Span>& row : table.rows) {
    html += "</tr>\n<tr>";
    for (size_t i = 0; i < row.size(); ++i) html += cell("td", i, row[i]);
  }
  return html + "</tr></table></div>\n";
}

std::string DocumentHtml(const Document& document, int depth) {
  const auto write = absl::Overload{
      [](const Line& line) { return absl::StrCat("<p>", LineHtml(line), "</p>\n"); },
      [](const Table& table) { return TableHtml(table); },
      [](const Items& items) { return ItemsHtml(items); },
      [](const Snippet& snippet) {
        const std::vector<std::string_view> lines =
            absl::StrSplit(absl::StripSuffix(snippet.text, "\n"), '\n');
        return absl::StrCat("<pre>", JoinMapped(lines, "\n", HtmlText), "</pre>\n");
      },
      [&](const Section& section) {
        const std::string body = DocumentHtml(section.body, depth + 1);
        if (section.folded)
          return absl::StrCat("<details><summary>", LineHtml(section.title), "</summary>\n", body,
                              "</details>\n");
        return absl::StrCat("<section><h", depth, ">", LineHtml(section.title), "</h", depth, ">\n",
                            body, "</section>\n");
      },
  };
  return JoinMapped(document, "", [&](const Block& block) { return std::visit(write, block); });
}

}  // namespace

std::string HtmlText(std::string_view text) {
  return absl::StrReplaceAll(Printable(text), {{"&", "&amp;"},
                                               {"<", "&lt;"},
                                               {">", "&gt;"},
                                               {"\"", "&quot;"},
                                               {"'", "&#39;"},
                                               {"::", ":&#58;"}});
}

std::string ToHtml(const Document& document) { return DocumentHtml(document, 2); }

}  // namespace muster::render

// Writes a Document as HTML, and the page around it.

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
    std::string html = HtmlText(span.text);
    if (span.style != Style::kPlain)
      html = absl::StrCat("<span class=\"", kClasses.at(static_cast<int>(span.style)), "\">", html,
                          "</span>");
    return span.link.empty() ? html
                             : absl::StrCat("<a href=\"", HtmlText(span.link), "\">", html, "</a>");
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
  std::string html = "<table><thead><tr>";
  for (size_t i = 0; i < table.titles.size(); ++i)
    html += cell("th", i, std::string(absl::StripSuffix(table.titles[i], ">")));
  html += "</tr></thead>\n";
  for (const std::vector<Span>& row : table.rows) {
    html += "<tr>";
    for (size_t i = 0; i < row.size(); ++i) html += cell("td", i, row[i]);
    html += "</tr>\n";
  }
  return html + "</table>\n";
}

std::string DocumentHtml(const Document& document, int depth) {
  const auto write = absl::Overload{
      [](const Line& line) { return absl::StrCat("<p>", LineHtml(line), "</p>\n"); },
      [](const Table& table) { return TableHtml(table); },
      [](const Items& items) { return ItemsHtml(items); },
      [](const Diagram&) { return std::string(); },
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

// The policy lets only kScript run, by its hash.
constexpr std::string_view kHead = R"(<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'; script-src 'sha256-mjWl5ztRIE270D6SHhLP+JtIW5iM1kbYDnAo4cfE7r0='">
<style>
:root { color-scheme: light dark; --ink: #1f2630; --faint: #5f6b7a; --page: #fff; --well: #f1f4f8;
  --line: #d9dfe7; --time: #3572c6; --bad: #c8372d; --notice: #8f5b00; }
@media (prefers-color-scheme: dark) {
  :root { --ink: #e3e8ef; --faint: #9aa6b5; --page: #14181e; --well: #202731; --line: #333d4a;
    --time: #5b97e8; --bad: #f2766c; --notice: #e5b454; }
}
body { margin: 0 auto; max-width: 72rem; padding: 1rem 1.25rem 3rem; color: var(--ink);
  background: var(--page); font: 15px/1.5 system-ui, sans-serif; overflow-wrap: anywhere; }
h1 { font-size: 1.6rem; margin: .5rem 0; }
h2 { font-size: 1.15rem; margin: 1.75rem 0 .25rem; }
h3 { font-size: 1rem; margin: 1.25rem 0 0; }
p, ul { margin: .4rem 0; }
ul { padding-left: 1.25rem; }
a { color: inherit; text-decoration-color: var(--time); }
.name, pre { font-family: ui-monospace, monospace; font-size: .88em; }
.strong, .good, .bad { font-weight: 600; }
.faint, th { color: var(--faint); }
.bad { color: var(--bad); }
.notice { color: var(--notice); font-weight: 600; }
pre { background: var(--well); border-radius: 6px; padding: .6rem .8rem; margin: .4rem 0 .8rem 1.25rem; white-space: pre-wrap; }
summary { cursor: pointer; font-weight: 600; padding: .3rem 0; }
table { border-collapse: collapse; margin: .4rem 0; }
th, td { padding: .25rem .6rem; text-align: left; border-bottom: 1px solid var(--line); }
th { font-weight: 500; }
th button { all: unset; cursor: pointer; }
th button:focus-visible { outline: auto; }
[aria-sort=ascending] button::after { content: " ▲"; }
[aria-sort=descending] button::after { content: " ▼"; }
.number { text-align: right; white-space: nowrap; font-variant-numeric: tabular-nums; }
@media (max-width: 48rem) {
  table, thead, tbody { display: block; }
  tr { display: flex; flex-wrap: wrap; gap: 0 .4rem; padding: .3rem 0; border-bottom: 1px solid var(--line); }
  th, td { order: -1; flex: 100%; padding: 0; border: 0; }
  .number { order: 0; flex: 1; font-size: .7rem; white-space: normal; overflow-wrap: normal; }
}
)";

// A click on a column's title sorts by it. Unknown values and a row for the rest stay last.
constexpr std::string_view kScript = R"js(
const text = (row, column) => row.cells[column].textContent;
const number = text => parseFloat(text.replace(/[^-\d.]/g, "")) * (text.endsWith("min") ? 60 : 1);
for (const title of document.querySelectorAll("thead th:not(:empty)")) {
  const button = document.createElement("button");
  button.append(...title.childNodes);
  title.append(button);
  button.onclick = () => {
    const numeric = title.matches(".number"), column = title.cellIndex, table = title.closest("table");
    const down = title.ariaSort ? title.ariaSort == "ascending" : numeric;
    for (const other of title.parentNode.cells) other.ariaSort = null;
    title.ariaSort = down ? "descending" : "ascending";
    const last = row => row.matches("table:not(.heat) tr:last-child:has(.number:empty)") ? 2 : numeric && isNaN(number(text(row, column)));
    const order = (a, b) => numeric ? number(a) - number(b) : a.localeCompare(b, "en", {numeric: true});
    table.tBodies[0].append(...[...table.tBodies[0].rows].sort(
        (a, b) => last(a) - last(b) || order(text(a, column), text(b, column)) * (down ? -1 : 1)));
  };
}
)js";

}  // namespace

std::string HtmlPage(std::string_view title, std::string_view body, std::string_view style) {
  return absl::StrCat(kHead, style, "</style>\n<title>", HtmlText(title), "</title>\n<h1>",
                      HtmlText(title), "</h1>\n", body, "<script>", kScript,
                      "</script>\n</html>\n");
}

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

// Writes a Document as GitHub's Markdown, in which users' text cannot act as markup.

#ifndef MUSTER_LIB_RENDER_MARKDOWN_H_
#define MUSTER_LIB_RENDER_MARKDOWN_H_

#include <cstddef>
#include <string>
#include <string_view>

#include "lib/render/document.h"

namespace muster::render {

// Writes a line that is also safe within a table or a list. Whatever could act as markup, a
// mention, a link or an emoji is written as code.
std::string InlineMarkdown(const Line& line);

// Does the same for places where GitHub reads only HTML, such as <summary>.
std::string InlineHtml(const Line& line);

// Replaces what is special in HTML, and whatever Markdown would read inside inline HTML.
std::string HtmlEntities(std::string_view text);

// These are a little under GitHub's limits, which leaves room for a marker or a footer.
inline constexpr size_t kCommentBytes = 65'000;
inline constexpr size_t kStepSummaryBytes = 1'000'000;

// Writes at most `most_bytes`. A longer document is cut after a whole line, with its <details>
// elements closed and a note of how much is missing.
std::string ToMarkdown(const Document& document, size_t most_bytes);

}  // namespace muster::render

#endif  // MUSTER_LIB_RENDER_MARKDOWN_H_

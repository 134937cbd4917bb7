#ifndef MUSTER_LIB_RENDER_MARKDOWN_H_
#define MUSTER_LIB_RENDER_MARKDOWN_H_

#include <cstddef>
#include <string>
#include <string_view>

#include "lib/render/document.h"

namespace muster::render {

// A line for GitHub's Markdown, also within a table or a list. Whatever could act as markup, a
// mention, a link or an emoji is set as code.
std::string InlineMarkdown(const Line& line);

// The same for places where GitHub reads HTML only, such as <summary>.
std::string InlineHtml(const Line& line);

// Replaces what is special in HTML, and whatever Markdown would read inside inline HTML.
std::string HtmlEntities(std::string_view text);

// A little under GitHub's limits, which leaves room for a marker or a footer.
inline constexpr size_t kCommentBytes = 65'000;
inline constexpr size_t kStepSummaryBytes = 1'000'000;

// A document in GitHub's Markdown, of at most `most_bytes`. A longer one ends after a whole line,
// with its folds closed and a note of how much is missing.
std::string ToMarkdown(const Document& document, size_t most_bytes);

}  // namespace muster::render

#endif  // MUSTER_LIB_RENDER_MARKDOWN_H_

#ifndef MUSTER_LIB_RENDER_MARKDOWN_INLINE_H_
#define MUSTER_LIB_RENDER_MARKDOWN_INLINE_H_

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

}  // namespace muster::render

#endif  // MUSTER_LIB_RENDER_MARKDOWN_INLINE_H_

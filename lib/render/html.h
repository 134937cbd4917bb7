#ifndef MUSTER_LIB_RENDER_HTML_H_
#define MUSTER_LIB_RENDER_HTML_H_

#include <string>
#include <string_view>

#include "lib/render/document.h"

namespace muster::render {

// Text for an element or a quoted attribute.
std::string HtmlText(std::string_view text);

// The elements of a document, for a page's body.
std::string ToHtml(const Document& document);

}  // namespace muster::render

#endif  // MUSTER_LIB_RENDER_HTML_H_

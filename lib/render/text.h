#ifndef MUSTER_LIB_RENDER_TEXT_H_
#define MUSTER_LIB_RENDER_TEXT_H_

#include <string>

#include "lib/render/document.h"

namespace muster::render {

// A document for a terminal or a log.
std::string ToText(const Document& document, bool color);

}  // namespace muster::render

#endif  // MUSTER_LIB_RENDER_TEXT_H_

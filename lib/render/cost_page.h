// Renders the cost report as one HTML page with charts, which loads no files and runs no scripts.

#ifndef MUSTER_LIB_RENDER_COST_PAGE_H_
#define MUSTER_LIB_RENDER_COST_PAGE_H_

#include <string>

#include "lib/cost/report.h"
#include "lib/render/document.h"

namespace muster::render {

std::string CostPage(const cost::Report& report);

// Renders another document in the same page layout.
std::string CostPage(const Document& document);

}  // namespace muster::render

#endif  // MUSTER_LIB_RENDER_COST_PAGE_H_

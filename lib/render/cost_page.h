#ifndef MUSTER_LIB_RENDER_COST_PAGE_H_
#define MUSTER_LIB_RENDER_COST_PAGE_H_

#include <string>

#include "lib/cost/report.h"
#include "lib/render/document.h"

namespace muster::render {

// One HTML page that loads nothing and runs nothing.
std::string CostPage(const cost::Report& report);

// The same frame around another document.
std::string CostPage(const Document& document);

}  // namespace muster::render

#endif  // MUSTER_LIB_RENDER_COST_PAGE_H_

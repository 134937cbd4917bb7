// Renders the cost report as one HTML page with charts. It opens with what to do.

#ifndef MUSTER_LIB_RENDER_COST_PAGE_H_
#define MUSTER_LIB_RENDER_COST_PAGE_H_

#include <string>

#include "lib/cost/report.h"

namespace muster::render {

std::string CostPage(const cost::Report& report);

}  // namespace muster::render

#endif  // MUSTER_LIB_RENDER_COST_PAGE_H_

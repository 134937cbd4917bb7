#ifndef MUSTER_LIB_RENDER_COST_CSV_H_
#define MUSTER_LIB_RENDER_COST_CSV_H_

#include <string>

#include "lib/cost/report.h"

namespace muster::render {

// A row for each share of each breakdown. A spreadsheet takes no cell for a formula.
std::string CostCsv(const cost::Report& report);

}  // namespace muster::render

#endif  // MUSTER_LIB_RENDER_COST_CSV_H_

#ifndef MUSTER_LIB_RENDER_COST_JSON_H_
#define MUSTER_LIB_RENDER_COST_JSON_H_

#include <string>

#include "lib/cost/report.h"
#include "lib/cost/usage.h"
#include "lib/render/json.h"

namespace muster::render {

std::string CostJson(const cost::Report& report);

// Adds the figures of `usage` to `json`.
Json UsageJson(const cost::Usage& usage, Json json = Json::object());

// A row for each share of each breakdown. A spreadsheet takes no cell for a formula.
std::string CostCsv(const cost::Report& report);

}  // namespace muster::render

#endif  // MUSTER_LIB_RENDER_COST_JSON_H_

// Renders the cost report as JSON and as CSV.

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

// Writes a row for each share of each breakdown, escaped so that no cell is read as a formula.
std::string CostCsv(const cost::Report& report);

}  // namespace muster::render

#endif  // MUSTER_LIB_RENDER_COST_JSON_H_

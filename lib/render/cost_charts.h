#ifndef MUSTER_LIB_RENDER_COST_CHARTS_H_
#define MUSTER_LIB_RENDER_COST_CHARTS_H_

#include <string>

#include "lib/cost/report.h"

namespace muster::render {

// Charts in plain HTML, which reflows on a narrow screen and needs no script. Each is empty if the
// report has nothing for it.
std::string HoursByDayChart(const cost::Report& report);
std::string SavingsChart(const cost::Report& report);
std::string WaitsChart(const cost::Report& report);
std::string CostliestJobsChart(const cost::Report& report);
std::string LimitsChart(const cost::Report& report);

// Models by backends, or else the two axes that share the most runner time.
std::string HeatMap(const cost::Report& report);

}  // namespace muster::render

#endif  // MUSTER_LIB_RENDER_COST_CHARTS_H_

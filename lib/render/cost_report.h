// Renders the cost report as a document.

#ifndef MUSTER_LIB_RENDER_COST_REPORT_H_
#define MUSTER_LIB_RENDER_COST_REPORT_H_

#include <cstddef>

#include "lib/cost/prices.h"
#include "lib/cost/report.h"
#include "lib/plan/ceiling.h"
#include "lib/render/document.h"

namespace muster::render {

// The parts of a cost report. The HTML page has them in another order, around its charts.
struct CostParts {
  Document All() const;

  Document summary;
  Document totals;
  Document advice;
  Document details;
  Document breakdowns;
  Document records;
};

// Tables show their `most_rows` largest rows, and the rest in one.
CostParts CostDocument(const cost::Report& report, size_t most_rows);

// Renders the most that scheduled jobs could cost, for a repository with no history.
Document CeilingDocument(const plan::Ceiling& ceiling, const cost::Prices& prices);

}  // namespace muster::render

#endif  // MUSTER_LIB_RENDER_COST_REPORT_H_

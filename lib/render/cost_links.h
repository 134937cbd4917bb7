// Links the cost report's words to runs and source lines, where the server is known.

#ifndef MUSTER_LIB_RENDER_COST_LINKS_H_
#define MUSTER_LIB_RENDER_COST_LINKS_H_

#include <cstdint>

#include "lib/base/source.h"
#include "lib/cost/ledger.h"
#include "lib/cost/report.h"
#include "lib/history/history.h"
#include "lib/render/document.h"

namespace muster::render {

// `job` is any job of the run's repository.
Span RunLink(const cost::Report& report, const history::PastJob& job, int64_t run, Span words);

// Returns a faint " (path:line)". With no location it names the workflow of `series`, if any.
Line LinkedPlace(const cost::Report& report, const cost::Series& series,
                 const Location& location = {});

}  // namespace muster::render

#endif  // MUSTER_LIB_RENDER_COST_LINKS_H_

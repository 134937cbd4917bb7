// Renders plans as one HTML page that loads nothing: each workflow's graph, and its jobs by
// scenario.

#ifndef MUSTER_LIB_RENDER_JOBS_PAGE_H_
#define MUSTER_LIB_RENDER_JOBS_PAGE_H_

#include <optional>
#include <span>
#include <string>

#include "lib/base/diagnostics.h"
#include "lib/plan/plan.h"
#include "lib/render/jobs_report.h"

namespace muster::render {

// The plans must have been made with explanations. `caveats` stand at the top.
std::string JobsPage(const std::optional<std::string>& repository,
                     std::span<const plan::Plan> plans, const Diagnostics& caveats,
                     const ListOptions& options);

}  // namespace muster::render

#endif  // MUSTER_LIB_RENDER_JOBS_PAGE_H_

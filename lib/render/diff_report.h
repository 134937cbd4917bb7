// Renders a diff report as a document, and its replay as a document and as JSON.

#ifndef MUSTER_LIB_RENDER_DIFF_REPORT_H_
#define MUSTER_LIB_RENDER_DIFF_REPORT_H_

#include <span>

#include "lib/diff/replay.h"
#include "lib/diff/report.h"
#include "lib/render/document.h"
#include "lib/render/json.h"

namespace muster::render {

Document ReplayDocument(const diff::Replay& replay);
Json ReplayJson(const diff::Replay& replay);

// With `for_comment`, at most ten lines come before the first collapsed section.
Document DiffDocument(const diff::Report& report, std::span<const diff::Caller> callers,
                      const Document& forecast, bool for_comment);

}  // namespace muster::render

#endif  // MUSTER_LIB_RENDER_DIFF_REPORT_H_

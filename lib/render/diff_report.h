#ifndef MUSTER_LIB_RENDER_DIFF_REPORT_H_
#define MUSTER_LIB_RENDER_DIFF_REPORT_H_

#include "lib/diff/report.h"
#include "lib/render/document.h"

namespace muster::render {

// A comment has at most ten lines before its first fold.
Document DiffDocument(const diff::Report& report, const Document& forecast, bool for_comment);

}  // namespace muster::render

#endif  // MUSTER_LIB_RENDER_DIFF_REPORT_H_

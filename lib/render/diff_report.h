#ifndef MUSTER_LIB_RENDER_DIFF_REPORT_H_
#define MUSTER_LIB_RENDER_DIFF_REPORT_H_

#include "lib/diff/report.h"
#include "lib/render/document.h"

namespace muster::render {

// `forecast` goes before the folded details.
Document DiffDocument(const diff::Report& report, const Document& forecast = {});

}  // namespace muster::render

#endif  // MUSTER_LIB_RENDER_DIFF_REPORT_H_

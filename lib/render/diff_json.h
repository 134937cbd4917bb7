// Renders a diff report as JSON.

#ifndef MUSTER_LIB_RENDER_DIFF_JSON_H_
#define MUSTER_LIB_RENDER_DIFF_JSON_H_

#include <span>

#include "lib/diff/report.h"
#include "lib/render/json.h"

namespace muster::render {

Json DiffJson(const diff::Report& report, std::span<const diff::Caller> callers = {});

}  // namespace muster::render

#endif  // MUSTER_LIB_RENDER_DIFF_JSON_H_

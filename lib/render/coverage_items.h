// Renders what still tests a matrix value after jobs are removed.

#ifndef MUSTER_LIB_RENDER_COVERAGE_ITEMS_H_
#define MUSTER_LIB_RENDER_COVERAGE_ITEMS_H_

#include "lib/coverage/axis_coverage.h"
#include "lib/render/document.h"
#include "lib/render/json.h"

namespace muster::render {

// Returns an item such as "model dl3 still runs on xnnpack".
Item RemainderItem(const coverage::Remainder& remainder);

Json RemainderJson(const coverage::Remainder& remainder);

}  // namespace muster::render

#endif  // MUSTER_LIB_RENDER_COVERAGE_ITEMS_H_

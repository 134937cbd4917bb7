// Renders what `validate --fix` did.

#ifndef MUSTER_LIB_RENDER_FIX_REPORT_H_
#define MUSTER_LIB_RENDER_FIX_REPORT_H_

#include "lib/edit/fix_outcome.h"
#include "lib/render/document.h"

namespace muster::render {

// With `written` false, the fixes are only in a patch.
Document FixesDocument(const edit::FixOutcomes& fixes, bool written);

}  // namespace muster::render

#endif  // MUSTER_LIB_RENDER_FIX_REPORT_H_

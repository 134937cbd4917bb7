#ifndef MUSTER_LIB_RENDER_DIFF_CHANGES_H_
#define MUSTER_LIB_RENDER_DIFF_CHANGES_H_

#include <span>
#include <string>

#include "lib/diff/contents.h"
#include "lib/diff/summary.h"
#include "lib/render/document.h"

namespace muster::render {

// One line that tells what happens, and under it the jobs that the line does not name.
Item GroupItem(const diff::Group& group);

// "2 jobs removed, 1 changed", or an empty string.
std::string CountChanges(std::span<const diff::Group> groups);

// "Also edited, with no effect on which jobs run: ..."
Line InnerEditsLine(std::span<const diff::InnerEdit> edits);

}  // namespace muster::render

#endif  // MUSTER_LIB_RENDER_DIFF_CHANGES_H_

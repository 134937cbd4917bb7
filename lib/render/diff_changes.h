// Renders the added, removed, moved and changed jobs of a diff report.

#ifndef MUSTER_LIB_RENDER_DIFF_CHANGES_H_
#define MUSTER_LIB_RENDER_DIFF_CHANGES_H_

#include <span>
#include <string>

#include "lib/diff/contents.h"
#include "lib/diff/scenario_diff.h"
#include "lib/diff/summary.h"
#include "lib/render/document.h"

namespace muster::render {

// Returns a line for each group that says what happens, and under it the jobs that the line does
// not name. Several edits to the same jobs share a line.
Items GroupItems(std::span<const diff::Group> groups);

// Returns an item for each set of edited scripts and steps, with the jobs that may then differ.
Items RecomputedItems(std::span<const diff::ScenarioDiff> diffs);

// Returns a text such as "2 jobs removed, 1 changed", or an empty string.
std::string CountChanges(std::span<const diff::Group> groups);

Items InnerEditItems(std::span<const diff::InnerEdit> edits);

}  // namespace muster::render

#endif  // MUSTER_LIB_RENDER_DIFF_CHANGES_H_

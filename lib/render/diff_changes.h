// Renders each edit of a diff report with its effect on the jobs.

#ifndef MUSTER_LIB_RENDER_DIFF_CHANGES_H_
#define MUSTER_LIB_RENDER_DIFF_CHANGES_H_

#include "lib/diff/groups.h"
#include "lib/diff/report.h"
#include "lib/render/diff_phrases.h"

namespace muster::render {

// Returns a line for each group that says what happens, and under it the jobs that the line does
// not name. Several edits to the same jobs share a line.
Statements GroupStatements(std::span<const diff::Group> groups);

// Returns the line of a group without all that differs from caller to caller. It may be empty.
Statement StatementForCaller(const diff::Group& group);

// Returns a line for each set of edited scripts and steps, with the jobs that may then differ.
Statements RecomputedStatements(std::span<const diff::ScenarioDiff> diffs);

}  // namespace muster::render

#endif  // MUSTER_LIB_RENDER_DIFF_CHANGES_H_

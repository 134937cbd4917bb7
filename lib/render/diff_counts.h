// Counts what a change does, for the first line of a report.

#ifndef MUSTER_LIB_RENDER_DIFF_COUNTS_H_
#define MUSTER_LIB_RENDER_DIFF_COUNTS_H_

#include <string>

#include "lib/diff/report.h"

namespace muster::render {

// Returns a text such as "2 jobs removed, 1 changed", or an empty string.
std::string CountChanges(const diff::Report& report);

}  // namespace muster::render

#endif  // MUSTER_LIB_RENDER_DIFF_COUNTS_H_

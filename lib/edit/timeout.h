// Writes the edits that could give a job another timeout.

#ifndef MUSTER_LIB_EDIT_TIMEOUT_H_
#define MUSTER_LIB_EDIT_TIMEOUT_H_

#include "lib/edit/request.h"
#include "lib/edit/sites.h"
#include "lib/edit/target.h"
#include "lib/planner/project.h"

namespace muster::edit {

// Returns the smallest first.
Candidates WaysToSetTimeout(const Target& target, const Request& request,
                            const planner::Project& project);

}  // namespace muster::edit

#endif  // MUSTER_LIB_EDIT_TIMEOUT_H_

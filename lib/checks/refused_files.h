// What the errors in workflow files mean for other findings. Checks see such a file with unknowns
// in place of its broken parts, and need not know of them.

#ifndef MUSTER_LIB_CHECKS_REFUSED_FILES_H_
#define MUSTER_LIB_CHECKS_REFUSED_FILES_H_

#include <string_view>

#include "lib/checks/inspection.h"
#include "lib/checks/sink.h"

namespace muster::checks {

// Whether a finding may be no more than an effect of an error in its file.
bool MayFollowFromErrors(const Inspection& inspection, const Finding& finding);

// Whether a check may have missed something in a file, because of errors or of files that were left
// out. `file` is a path or a workflow's base name, and an empty one stands for all.
bool MayHaveMissed(const Inspection& inspection, std::string_view check, std::string_view file);

}  // namespace muster::checks

#endif  // MUSTER_LIB_CHECKS_REFUSED_FILES_H_

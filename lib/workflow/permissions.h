#ifndef MUSTER_LIB_WORKFLOW_PERMISSIONS_H_
#define MUSTER_LIB_WORKFLOW_PERMISSIONS_H_

#include "lib/base/diagnostics.h"
#include "lib/workflow/workflow.h"

namespace muster::workflow {

// What the workflows that `workflow` calls ask for beyond what their callers give. Its calls must
// be linked.
Diagnostics WithheldPermissions(const Workflow& workflow);

}  // namespace muster::workflow

#endif  // MUSTER_LIB_WORKFLOW_PERMISSIONS_H_

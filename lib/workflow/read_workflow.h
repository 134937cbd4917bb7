#ifndef MUSTER_LIB_WORKFLOW_READ_WORKFLOW_H_
#define MUSTER_LIB_WORKFLOW_READ_WORKFLOW_H_

#include <memory>
#include <string>
#include <string_view>

#include "lib/base/diagnostics.h"
#include "lib/workflow/workflow.h"

namespace muster::workflow {

// Reads one file, and reports what GitHub would refuse in it. Null if there is any such thing.
std::unique_ptr<Workflow> ReadWorkflow(const std::string& path, std::string_view bytes,
                                       Diagnostics& diagnostics);

}  // namespace muster::workflow

#endif  // MUSTER_LIB_WORKFLOW_READ_WORKFLOW_H_

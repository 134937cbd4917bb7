#ifndef MUSTER_LIB_WORKFLOW_READ_WORKFLOW_H_
#define MUSTER_LIB_WORKFLOW_READ_WORKFLOW_H_

#include <memory>
#include <string>
#include <string_view>

#include "lib/base/diagnostics.h"
#include "lib/workflow/workflow.h"

namespace muster::workflow {

// Reads one file, and reports what GitHub would refuse in it. If there is any such thing, the
// result is damaged: it holds what could be read. Null if the file is no YAML.
std::unique_ptr<Workflow> ReadWorkflow(const std::string& path, std::string_view bytes,
                                       Diagnostics& diagnostics);

}  // namespace muster::workflow

#endif  // MUSTER_LIB_WORKFLOW_READ_WORKFLOW_H_

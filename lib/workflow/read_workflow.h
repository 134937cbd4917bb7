// Reads one workflow file, and recovers what it can from a file with errors.

#ifndef MUSTER_LIB_WORKFLOW_READ_WORKFLOW_H_
#define MUSTER_LIB_WORKFLOW_READ_WORKFLOW_H_

#include <cstddef>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "lib/base/diagnostics.h"
#include "lib/workflow/workflow.h"
#include "lib/yaml/document.h"

namespace muster::workflow {

// Repairs a workflow that GitHub would refuse, so that its other parts can be checked. Sets its
// `damage`, and turns the values that the errors affect into unknowns. A job whose runner, callee
// or outputs are affected becomes a call of a workflow that is not available.

void Recover(const Diagnostics& problems, Workflow& workflow);

// Returns the possible prefixes of the check names that a job will report once its file is fixed.
std::vector<std::string> CheckNamePrefixes(const yaml::Node::Entry& job);

// Returns a hash of a node's content, which ignores its layout and the order of its keys.
size_t DigestOf(const yaml::Node& node);

// Reads one file, and reports what GitHub would refuse in it. After such an error, the result holds
// what could be read and has its `damage` set. Returns null if the file is not YAML.
std::unique_ptr<Workflow> ReadWorkflow(const std::string& path, std::string_view bytes,
                                       Diagnostics& diagnostics);

}  // namespace muster::workflow

#endif  // MUSTER_LIB_WORKFLOW_READ_WORKFLOW_H_

#ifndef MUSTER_LIB_WORKFLOW_READ_WORKFLOW_H_
#define MUSTER_LIB_WORKFLOW_READ_WORKFLOW_H_

#include <cstddef>
#include <initializer_list>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "lib/base/diagnostics.h"
#include "lib/workflow/workflow.h"
#include "lib/yaml/document.h"

namespace muster::workflow {

// Makes the most of a workflow that GitHub would refuse, so that its other parts can be checked.

// Sets the workflow's `damage`, and turns what the errors leave in doubt into unknowns. A job whose
// kind or rows are in doubt becomes a call of a workflow that is not available.
void Recover(const Diagnostics& problems, Workflow& workflow);

// How the names of the checks that a job may report start, once its file is fixed.
std::vector<std::string> CheckNamePrefixes(const yaml::Node::Entry& job);

// Equal for two nodes that say the same, whatever their layout and the order of their keys.
size_t DigestOf(const yaml::Node& node);

// The same for the values of those `keys` that a mapping has. Zero if it has none of them.
size_t DigestOf(const yaml::Node& mapping, std::initializer_list<std::string_view> keys);

// Reads one file, and reports what GitHub would refuse in it. If there is any such thing, the
// result is damaged: it holds what could be read. Null if the file is no YAML.
std::unique_ptr<Workflow> ReadWorkflow(const std::string& path, std::string_view bytes,
                                       Diagnostics& diagnostics);

}  // namespace muster::workflow

#endif  // MUSTER_LIB_WORKFLOW_READ_WORKFLOW_H_

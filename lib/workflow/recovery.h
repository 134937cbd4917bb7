// Makes the most of a workflow that GitHub would refuse, so that its other parts can be checked.

#ifndef MUSTER_LIB_WORKFLOW_RECOVERY_H_
#define MUSTER_LIB_WORKFLOW_RECOVERY_H_

#include <string>
#include <vector>

#include "lib/base/diagnostics.h"
#include "lib/workflow/workflow.h"
#include "lib/yaml/document.h"

namespace muster::workflow {

// Sets the workflow's `damage`, and turns what the errors leave in doubt into unknowns. A job whose
// kind or rows are in doubt becomes a call of a workflow that is not available.
void Recover(const Diagnostics& problems, Workflow& workflow);

// How the names of the checks that a job may report start, once its file is fixed.
std::vector<std::string> CheckNamePrefixes(const yaml::Node::Entry& job);

}  // namespace muster::workflow

#endif  // MUSTER_LIB_WORKFLOW_RECOVERY_H_

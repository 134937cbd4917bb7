// Reads a workflow's `on`: its events, with their filters, schedules and inputs.

#ifndef MUSTER_LIB_WORKFLOW_READ_TRIGGERS_H_
#define MUSTER_LIB_WORKFLOW_READ_TRIGGERS_H_

#include <string>
#include <vector>

#include "lib/workflow/field_reader.h"
#include "lib/workflow/workflow.h"
#include "lib/yaml/document.h"

namespace muster::workflow {

std::vector<Trigger> ReadTriggers(const yaml::Node& on, FieldReader& reader);

// Returns the activity types that start a workflow, or none if every type does.
std::vector<std::string> ActivityTypes(const Trigger& trigger);

}  // namespace muster::workflow

#endif  // MUSTER_LIB_WORKFLOW_READ_TRIGGERS_H_

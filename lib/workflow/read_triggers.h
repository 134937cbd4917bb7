// Reads a workflow's `on`: its events, with their filters, schedules and inputs.

#ifndef MUSTER_LIB_WORKFLOW_READ_TRIGGERS_H_
#define MUSTER_LIB_WORKFLOW_READ_TRIGGERS_H_

#include <vector>

#include "lib/workflow/field_reader.h"
#include "lib/workflow/workflow.h"
#include "lib/yaml/document.h"

namespace muster::workflow {

std::vector<Trigger> ReadTriggers(const yaml::Node& on, FieldReader& reader);

}  // namespace muster::workflow

#endif  // MUSTER_LIB_WORKFLOW_READ_TRIGGERS_H_

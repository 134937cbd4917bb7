#ifndef MUSTER_LIB_ACTIONS_READ_TRIGGERS_H_
#define MUSTER_LIB_ACTIONS_READ_TRIGGERS_H_

#include <vector>

#include "lib/actions/field_reader.h"
#include "lib/actions/workflow.h"
#include "lib/yaml/document.h"

namespace muster::actions {

// Reads a workflow's `on`.
std::vector<Trigger> ReadTriggers(const yaml::Node& on, FieldReader& reader);

}  // namespace muster::actions

#endif  // MUSTER_LIB_ACTIONS_READ_TRIGGERS_H_

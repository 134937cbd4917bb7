#ifndef MUSTER_LIB_WORKFLOW_READ_STEPS_H_
#define MUSTER_LIB_WORKFLOW_READ_STEPS_H_

#include <vector>

#include "lib/workflow/field_reader.h"
#include "lib/workflow/workflow.h"
#include "lib/yaml/document.h"

namespace muster::workflow {

std::vector<Step> ReadSteps(const yaml::Node& list, FieldReader& reader);

// The `shell` and `working-directory` of a `defaults`, which may be null.
RunOptions ReadDefaults(const yaml::Node* defaults, FieldReader& reader);

}  // namespace muster::workflow

#endif  // MUSTER_LIB_WORKFLOW_READ_STEPS_H_

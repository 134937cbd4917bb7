#ifndef MUSTER_LIB_WORKFLOW_READ_STEPS_H_
#define MUSTER_LIB_WORKFLOW_READ_STEPS_H_

#include <optional>
#include <vector>

#include "lib/workflow/field_reader.h"
#include "lib/workflow/template.h"
#include "lib/workflow/workflow.h"
#include "lib/yaml/document.h"

namespace muster::workflow {

std::vector<Step> ReadSteps(const yaml::Node* list, FieldReader& reader);

// The `shell` and `working-directory` of a `defaults`.
RunOptions ReadDefaults(const yaml::Node* defaults, FieldReader& reader);

// Whether a condition calls success(), always() or the like.
bool ChecksStatus(const std::optional<Template>& condition);

}  // namespace muster::workflow

#endif  // MUSTER_LIB_WORKFLOW_READ_STEPS_H_

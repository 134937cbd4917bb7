#ifndef MUSTER_LIB_ACTIONS_READ_JOB_H_
#define MUSTER_LIB_ACTIONS_READ_JOB_H_

#include "lib/actions/field_reader.h"
#include "lib/actions/workflow.h"
#include "lib/yaml/document.h"

namespace muster::actions {

// Reads one entry of `jobs`, but for its `needs`. `env` is the workflow's, and may be null.
Job ReadJob(const yaml::Node::Entry& entry, const yaml::Node* env, FieldReader& reader);

}  // namespace muster::actions

#endif  // MUSTER_LIB_ACTIONS_READ_JOB_H_

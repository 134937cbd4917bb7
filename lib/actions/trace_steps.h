#ifndef MUSTER_LIB_ACTIONS_TRACE_STEPS_H_
#define MUSTER_LIB_ACTIONS_TRACE_STEPS_H_

#include "lib/actions/workflow.h"
#include "lib/yaml/document.h"

namespace muster::actions {

// Notes in `output` what its value rests on: the steps of `job` that it reads, those that they read
// in turn, and the variables that they name. Muster runs no step, but can tell that one was edited.
void TraceSteps(const yaml::Node& value, const yaml::Node& job, const yaml::Node* workflow_env,
                Binding& output);

}  // namespace muster::actions

#endif  // MUSTER_LIB_ACTIONS_TRACE_STEPS_H_

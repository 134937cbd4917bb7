#ifndef MUSTER_LIB_STEPS_EVENT_FILES_H_
#define MUSTER_LIB_STEPS_EVENT_FILES_H_

#include "lib/expr/value.h"
#include "lib/steps/machine.h"

namespace muster::steps {

// How a runner tells a step of its event.

// Adds GitHub's default variables, and the payload.
void DescribeEvent(const expr::Value& github, Launch& launch);

// The context with what the machine made up in place of what is not known.
expr::Value WithSetting(const expr::Value& github, const Setting& setting);

}  // namespace muster::steps

#endif  // MUSTER_LIB_STEPS_EVENT_FILES_H_

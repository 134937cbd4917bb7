#ifndef MUSTER_LIB_STEPS_CI_TRIGGER_H_
#define MUSTER_LIB_STEPS_CI_TRIGGER_H_

#include "lib/steps/action_model.h"

namespace muster::steps {

// xarray-contrib/ci-trigger, which looks for a keyword in the subject of the last commit.
ActionModel CiTriggerModel();

}  // namespace muster::steps

#endif  // MUSTER_LIB_STEPS_CI_TRIGGER_H_

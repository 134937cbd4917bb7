#ifndef MUSTER_LIB_STEPS_SKIP_DUPLICATES_H_
#define MUSTER_LIB_STEPS_SKIP_DUPLICATES_H_

#include "lib/steps/action_model.h"

namespace muster::steps {

// fkirc/skip-duplicate-actions, where it cannot find an earlier run to skip for.
ActionModel SkipDuplicatesModel();

}  // namespace muster::steps

#endif  // MUSTER_LIB_STEPS_SKIP_DUPLICATES_H_

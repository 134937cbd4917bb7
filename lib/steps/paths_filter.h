#ifndef MUSTER_LIB_STEPS_PATHS_FILTER_H_
#define MUSTER_LIB_STEPS_PATHS_FILTER_H_

#include "lib/steps/action_model.h"

namespace muster::steps {

// dorny/paths-filter.
ActionModel PathsFilterModel();

}  // namespace muster::steps

#endif  // MUSTER_LIB_STEPS_PATHS_FILTER_H_

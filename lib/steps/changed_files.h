#ifndef MUSTER_LIB_STEPS_CHANGED_FILES_H_
#define MUSTER_LIB_STEPS_CHANGED_FILES_H_

#include "lib/steps/action_model.h"

namespace muster::steps {

// tj-actions/changed-files.
ActionModel ChangedFilesModel();

}  // namespace muster::steps

#endif  // MUSTER_LIB_STEPS_CHANGED_FILES_H_

// Writes the changed files of an edit to the working tree.

#ifndef MUSTER_LIB_HOST_SAVE_H_
#define MUSTER_LIB_HOST_SAVE_H_

#include <span>

#include "absl/status/status.h"
#include "lib/base/patch.h"

namespace muster {

// Writes all the files, or none. It fails if one no longer holds what it held `before`.
absl::Status Save(std::span<const FileChange> changes);

}  // namespace muster

#endif  // MUSTER_LIB_HOST_SAVE_H_

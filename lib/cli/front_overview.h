#ifndef MUSTER_LIB_CLI_FRONT_OVERVIEW_H_
#define MUSTER_LIB_CLI_FRONT_OVERVIEW_H_

#include "absl/status/statusor.h"
#include "lib/render/document.h"

namespace muster::cli {

// A first answer about the repository around us, in one screen. Empty if it has no workflows.
absl::StatusOr<render::Document> Overview();

}  // namespace muster::cli

#endif  // MUSTER_LIB_CLI_FRONT_OVERVIEW_H_

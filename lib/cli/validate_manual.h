#ifndef MUSTER_LIB_CLI_VALIDATE_MANUAL_H_
#define MUSTER_LIB_CLI_VALIDATE_MANUAL_H_

#include <string>
#include <string_view>

#include "absl/status/statusor.h"

namespace muster::cli {

// A check's section of docs/checks.md, which is built in.
absl::StatusOr<std::string> ManualEntry(std::string_view check);

}  // namespace muster::cli

#endif  // MUSTER_LIB_CLI_VALIDATE_MANUAL_H_

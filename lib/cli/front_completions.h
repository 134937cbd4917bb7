#ifndef MUSTER_LIB_CLI_FRONT_COMPLETIONS_H_
#define MUSTER_LIB_CLI_FRONT_COMPLETIONS_H_

#include <string>
#include <string_view>

#include "absl/status/statusor.h"

namespace muster::cli {

// A script for bash, zsh or fish, made from the flags that the tools list.
absl::StatusOr<std::string> CompletionScript(std::string_view shell);

}  // namespace muster::cli

#endif  // MUSTER_LIB_CLI_FRONT_COMPLETIONS_H_

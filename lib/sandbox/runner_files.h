#ifndef MUSTER_LIB_SANDBOX_RUNNER_FILES_H_
#define MUSTER_LIB_SANDBOX_RUNNER_FILES_H_

#include <string>
#include <string_view>

#include "absl/status/statusor.h"
#include "lib/steps/machine.h"

namespace muster::sandbox {

// The records of $GITHUB_OUTPUT or $GITHUB_ENV. It fails where the runner would.
absl::StatusOr<steps::Variables> ParseRecords(std::string_view text);

// The outputs and masks of the commands that a step prints. It fails on those that the runner
// refuses.
absl::StatusOr<steps::Legacy> ParsePrintedCommands(std::string_view printed);

// The last few lines.
std::string EndOf(std::string_view printed);

}  // namespace muster::sandbox

#endif  // MUSTER_LIB_SANDBOX_RUNNER_FILES_H_

// Reads what a step writes and prints for its runner.

#ifndef MUSTER_LIB_SANDBOX_RUNNER_FILES_H_
#define MUSTER_LIB_SANDBOX_RUNNER_FILES_H_

#include <string>
#include <string_view>

#include "absl/status/statusor.h"
#include "lib/steps/machine.h"

namespace muster::sandbox {

// Parses the contents of $GITHUB_OUTPUT or $GITHUB_ENV. Fails where the runner would.
absl::StatusOr<steps::Variables> ParseRecords(std::string_view text);

// Returns the outputs and masks of the workflow commands that a step printed. Fails on a command
// that the runner refuses.
absl::StatusOr<steps::StepResult> ParsePrintedCommands(std::string_view printed);

// Returns the last few lines of a step's log.
std::string EndOf(std::string_view printed);

}  // namespace muster::sandbox

#endif  // MUSTER_LIB_SANDBOX_RUNNER_FILES_H_

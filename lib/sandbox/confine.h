// Runs a command in the sandbox: filters its system calls, traces it and enforces its limits.

#ifndef MUSTER_LIB_SANDBOX_CONFINE_H_
#define MUSTER_LIB_SANDBOX_CONFINE_H_

#include <linux/filter.h>

#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/time/time.h"
#include "lib/sandbox/file_access.h"
#include "lib/sandbox/guard.h"
#include "lib/sandbox/spawn.h"

namespace muster::sandbox {

// Returns the seccomp program of a confined process. Each system call is allowed, is passed to the
// tracer, or fails as if the kernel did not have it.
const absl::StatusOr<std::vector<sock_filter>>& CallFilter(Watch watch);

struct ExitStatus {
  // What went wrong, as in "fails with exit code 2". It is empty after a success.
  std::string trouble;
  std::string printed;
};

// Runs a command until every process that it starts has ended. They are also killed if Muster dies.
// Fails if the sandbox cannot be set up.
absl::StatusOr<ExitStatus> RunConfined(const Command& command, const FileAccess& file_access,
                                       absl::Duration timeout, Observer& observer);

}  // namespace muster::sandbox

#endif  // MUSTER_LIB_SANDBOX_CONFINE_H_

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

// The seccomp program of a confined process. A system call is allowed, is left to the tracer, or
// fails as one that the kernel lacks.
const absl::StatusOr<std::vector<sock_filter>>& CallFilter();

struct ExitStatus {
  // Why it did not end well, as in "fails with exit code 2". Empty if it did.
  std::string trouble;
  std::string printed;
};

// Runs a command within the walls, and to the end of every process that it starts. They all die
// with Muster too. It fails if the walls cannot be prepared.
absl::StatusOr<ExitStatus> RunConfined(const Command& command, const FileAccess& file_access,
                                       absl::Duration timeout, Observer& observer);

}  // namespace muster::sandbox

#endif  // MUSTER_LIB_SANDBOX_CONFINE_H_

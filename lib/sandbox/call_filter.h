#ifndef MUSTER_LIB_SANDBOX_CALL_FILTER_H_
#define MUSTER_LIB_SANDBOX_CALL_FILTER_H_

#include <linux/filter.h>

#include <vector>

#include "absl/status/statusor.h"

namespace muster::sandbox {

// The seccomp program of a confined process. A system call is allowed, is left to the tracer, or
// fails as one that the kernel lacks.
const absl::StatusOr<std::vector<sock_filter>>& CallFilter();

}  // namespace muster::sandbox

#endif  // MUSTER_LIB_SANDBOX_CALL_FILTER_H_

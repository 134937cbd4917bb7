#ifndef MUSTER_LIB_BASE_PARALLEL_H_
#define MUSTER_LIB_BASE_PARALLEL_H_

#include <cstddef>

#include "absl/functional/function_ref.h"

namespace muster {

// Calls `work` with each number below `count`, on as many threads as help, and passes on what it
// throws.
void ParallelFor(size_t count, absl::FunctionRef<void(size_t)> work);

}  // namespace muster

#endif  // MUSTER_LIB_BASE_PARALLEL_H_

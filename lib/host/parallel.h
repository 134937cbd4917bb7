// Runs work on several threads.

#ifndef MUSTER_LIB_HOST_PARALLEL_H_
#define MUSTER_LIB_HOST_PARALLEL_H_

#include <cstddef>
#include <future>
#include <span>
#include <utility>

#include "absl/functional/function_ref.h"

namespace muster {

// Calls `work(i)` for each index of `sizes`, on several threads, and rethrows its first exception.
// `sizes[i]` estimates how long item i takes. The largest items go first, so that no thread is left
// with one of them at the end.
void ParallelFor(std::span<const size_t> sizes, absl::FunctionRef<void(size_t)> work);

// Does the same for items of about equal size.
void ParallelFor(size_t count, absl::FunctionRef<void(size_t)> work);

// Runs `work` on a new thread or, if none can be started, when its result is asked for.
template <typename Work>
auto InBackground(Work work) {
  return std::async(std::move(work));
}

}  // namespace muster

#endif  // MUSTER_LIB_HOST_PARALLEL_H_

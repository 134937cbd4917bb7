#include "lib/base/parallel.h"

#include <sched.h>

#include <algorithm>
#include <atomic>
#include <cstddef>
#include <future>
#include <vector>

#include "absl/functional/function_ref.h"

namespace muster {

void ParallelFor(size_t count, absl::FunctionRef<void(size_t)> work) {
  constexpr size_t kMostThreads = 8;
  constexpr size_t kFewestPerThread = 4;
  cpu_set_t allowed;
  const size_t cores =
      sched_getaffinity(0, sizeof allowed, &allowed) == 0 ? CPU_COUNT(&allowed) : 1;
  std::atomic<size_t> next = 0;
  const auto drain = [&] {
    for (size_t i = next++; i < count; i = next++) work(i);
  };
  // Where no thread can be started, a helper is deferred, and finds nothing left to do.
  std::vector<std::future<void>> helpers;
  while (helpers.size() + 1 < std::min({cores, kMostThreads, count / kFewestPerThread}))
    helpers.push_back(std::async(drain));
  drain();
  for (std::future<void>& helper : helpers) helper.get();
}

}  // namespace muster

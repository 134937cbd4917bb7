#ifndef MUSTER_TESTS_BENCHMARKS_PEAK_MEMORY_H_
#define MUSTER_TESTS_BENCHMARKS_PEAK_MEMORY_H_

#include <sys/resource.h>

namespace muster {

// The most memory that this process has held so far.
inline double PeakMegabytes() {
  rusage usage{};
  getrusage(RUSAGE_SELF, &usage);
  return static_cast<double>(usage.ru_maxrss) / 1024;
}

}  // namespace muster

#endif  // MUSTER_TESTS_BENCHMARKS_PEAK_MEMORY_H_

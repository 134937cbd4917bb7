#ifndef MUSTER_TESTS_BENCHMARKS_MEASURE_H_
#define MUSTER_TESTS_BENCHMARKS_MEASURE_H_

#include <string>
#include <string_view>
#include <vector>

namespace muster::testing {

struct Measurement {
  double milliseconds = 0;  // The median.
  double peak_megabytes = 0;
};

Measurement MedianAndPeak(std::vector<Measurement> runs);

using CommandLine = std::vector<std::string>;

// Runs the commands in `folder`, taking turns so that all meet the same noise. Their output is
// dropped. Throws if one exits with more than 1.
std::vector<Measurement> Measure(const std::string& folder,
                                 const std::vector<CommandLine>& commands, int rounds);

// The absolute path of a file that Bazel gave this benchmark.
std::string Runfile(const std::string& path);

void PrintRow(std::string_view what, const Measurement& measured, std::string_view remark = "");

}  // namespace muster::testing

#endif  // MUSTER_TESTS_BENCHMARKS_MEASURE_H_

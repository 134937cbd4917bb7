// Loads and expands N models x 20 backends x 10 flows each x 5 suites under 1,000 rules, and
// samples some products.

#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

#include "absl/strings/str_format.h"
#include "benchmark/benchmark.h"
#include "lib/base/diagnostics.h"
#include "lib/catalog/load.h"
#include "lib/catalog/rows.h"
#include "lib/host/snapshot.h"
#include "tests/benchmarks/peak_memory.h"

namespace muster {
namespace {

constexpr int kBackends = 20;
constexpr int kFlowsPerBackend = 10;
constexpr int kSuites = 5;
constexpr int kRules = 1000;

std::string LargeCatalog(int64_t models) {
  std::string text = R"(matrices { name: "all" axes: ["model", "backend", "flow", "suite"] })";
  for (int i = 0; i < models; ++i)
    absl::StrAppendFormat(&text, "\nmodels { name: 'm%d' tags: 't%d' }", i, i % 10);
  for (int i = 0; i < kBackends; ++i) absl::StrAppendFormat(&text, "\nbackends { name: 'b%d' }", i);
  for (int i = 0; i < kSuites; ++i) absl::StrAppendFormat(&text, "\nsuites { name: 's%d' }", i);
  for (int i = 0; i < kBackends * kFlowsPerBackend; ++i) {
    absl::StrAppendFormat(&text, "\nflows { name: 'f%d' backend: 'b%d' }", i, i / kFlowsPerBackend);
  }
  for (int i = 0; i < kRules / 4; ++i) {
    absl::StrAppendFormat(&text, R"(
      excludes { where { model: "m%1$d" backend: "b%2$d" } reason: "Broken." }
      filters { where { flow: "f%3$d" suite: "s%4$d" } drop { model: "m*%5$d" tag: "!t3" } }
      filters { where { model: "m%1$d" event: "push" } keep { backend: ["b*", "!b%2$d"] } }
      overrides { where { tag: "t%5$d" except { backend: "b%2$d" } } timeout_minutes: 90 })",
                          i, i % kBackends, i % (kBackends * kFlowsPerBackend), i % kSuites,
                          i % 10);
  }
  return text;
}

void LoadAndCount(benchmark::State& state) {
  const Snapshot files =
      SnapshotOfFiles({{std::string(kCatalogPath), LargeCatalog(state.range(0))}});
  const int64_t product = state.range(0) * kBackends * kFlowsPerBackend * kSuites;
  while (state.KeepRunning()) {
    Diagnostics diagnostics;
    const auto loaded = catalog::LoadCatalog(files, diagnostics).value();
    const int64_t rows =
        catalog::GatherRows(*loaded, loaded->matrices[0], {"push"}, 0).value().count;
    state.counters["rows"] = static_cast<double>(rows);
  }
  state.SetComplexityN(product);
  state.counters["product"] = static_cast<double>(product);
  state.counters["peak_MB"] = PeakMegabytes();
}

void SamplePairs(benchmark::State& state, const std::vector<int>& sizes) {
  std::string text = "samples { strength: 2 }";
  std::string axes;
  for (size_t axis = 0; axis < sizes.size(); ++axis) {
    absl::StrAppendFormat(&axes, " axes: 'a%d'", axis);
    absl::StrAppendFormat(&text, " axes { name: 'a%d'", axis);
    for (int i = 0; i < sizes[axis]; ++i)
      absl::StrAppendFormat(&text, " values { name: 'v%d' }", i);
    text += " }";
  }
  const Snapshot files =
      SnapshotOfFiles({{std::string(kCatalogPath), text + " matrices { name: 'm'" + axes + " }"}});
  while (state.KeepRunning()) {
    Diagnostics diagnostics;
    const auto loaded = catalog::LoadCatalog(files, diagnostics).value();
    state.counters["rows"] = static_cast<double>(
        catalog::GatherRows(*loaded, loaded->matrices[0], {"push"}, 0).value().count);
  }
}

BENCHMARK_CAPTURE(SamplePairs, 4_of_3, std::vector(4, 3));
BENCHMARK_CAPTURE(SamplePairs, 10_of_2, std::vector(10, 2));
BENCHMARK_CAPTURE(SamplePairs, 8_of_3, std::vector(8, 3));
BENCHMARK_CAPTURE(SamplePairs, mixed, (std::vector{6, 5, 4, 4, 3, 3, 2}));
BENCHMARK_CAPTURE(SamplePairs, 6_of_4, std::vector(6, 4));

BENCHMARK(LoadAndCount)
    ->Arg(250)
    ->Arg(1000)
    ->Arg(4000)
    ->Unit(benchmark::kMillisecond)
    ->Complexity();

}  // namespace

}  // namespace muster
BENCHMARK_MAIN();

// Reads the durations of N tests, and splits them into 64 shards.

#include <memory>
#include <random>
#include <string>

#include "absl/strings/str_format.h"
#include "benchmark/benchmark.h"
#include "lib/base/source.h"
#include "lib/shard/durations.h"
#include "lib/shard/suite.h"
#include "tests/benchmarks/peak_memory.h"

namespace muster::testing {
namespace {

void ReadAndSplit(benchmark::State& state) {
  std::mt19937 random(state.range(0));
  std::lognormal_distribution<double> seconds(-2, 2);
  std::string text;
  for (int i = 0; i < state.range(0); ++i) {
    absl::StrAppendFormat(&text, R"(%c"tests/area_%d/test_module_%d.py::test_case[%d]": %f)",
                          i == 0 ? '{' : ',', i % 40, i % 5000, i, seconds(random));
  }
  const SourceFile file("durations.json", text + "}");
  while (state.KeepRunning()) {
    shard::Durations durations;
    if (!durations.Add(file).ok()) state.SkipWithError("the durations do not load");
    const shard::Suite suite(durations.Tests([](const std::string&) { return false; }), durations,
                             /*keep_files_together=*/false);
    const shard::Split split = suite.SplitInto(64);
    state.counters["above_bound_us"] = static_cast<double>(split.longest() - split.lower_bound);
  }
  state.counters["peak_MB"] = PeakMegabytes();
}

BENCHMARK(ReadAndSplit)->Arg(100'000)->Arg(1'000'000)->Unit(benchmark::kMillisecond);

}  // namespace

}  // namespace muster::testing

BENCHMARK_MAIN();

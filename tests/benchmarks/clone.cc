// usage: run_steps CLONE COMMIT [FLAG...]
// Times `diff --run-steps` of one commit over every scenario. Paths must be absolute.

#include <iostream>
#include <string>

#include "tests/benchmarks/measure.h"

int main(int argc, char** argv) {
  if (argc < 3) {
    std::cerr << "usage: run_steps CLONE COMMIT [FLAG...]\n";
    return 2;
  }
  const std::string commit = argv[2];
  muster::testing::CommandLine diff = {muster::testing::Runfile("tools/diff"), commit + "~1",
                                       commit, "--run-steps"};
  diff.insert(diff.end(), argv + 3, argv + argc);
  muster::testing::PrintRow("diff --run-steps",
                            muster::testing::Measure(argv[1], {diff}, /*rounds=*/3).front());
}

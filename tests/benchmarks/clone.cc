// usage: clone CLONE COMMIT [FLAG...]
// Times what needs a repository's history: `diff --run-steps` of one commit over every scenario,
// and a replay of the 200 commits up to it. Paths must be absolute.

#include <iostream>
#include <string>
#include <vector>

#include "tests/benchmarks/measure.h"

int main(int argc, char** argv) {
  using muster::testing::Runfile;
  if (argc < 3) {
    std::cerr << "usage: clone CLONE COMMIT [FLAG...]\n";
    return 2;
  }
  const std::string commit = argv[2];
  std::vector<muster::testing::CommandLine> commands = {
      {Runfile("tools/diff"), commit + "~1", commit, "--run-steps"},
      {Runfile("tools/jobs"), "--rev", commit, "--replay", "200"}};
  for (muster::testing::CommandLine& command : commands)
    command.insert(command.end(), argv + 3, argv + argc);
  const auto measured = muster::testing::Measure(argv[1], commands, /*rounds=*/3);
  muster::testing::PrintRow("diff --run-steps", measured[0]);
  muster::testing::PrintRow("jobs --replay 200", measured[1]);
}

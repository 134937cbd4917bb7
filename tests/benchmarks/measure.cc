#include "tests/benchmarks/measure.h"

#include <fcntl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <cstddef>
#include <filesystem>
#include <iostream>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

#include "absl/strings/str_format.h"
#include "absl/time/clock.h"
#include "absl/time/time.h"
#include "lib/base/containers.h"

namespace muster::testing {
namespace {

Measurement RunOnce(const std::string& folder, CommandLine command) {
  std::vector<char*> arguments;
  for (std::string& word : command) arguments.push_back(word.data());
  arguments.push_back(nullptr);
  const absl::Time start = absl::Now();
  const pid_t child = fork();
  if (child == 0) {
    const int nowhere = open("/dev/null", O_WRONLY);
    if (chdir(folder.c_str()) == 0 && dup2(nowhere, STDOUT_FILENO) >= 0)
      execv(arguments[0], arguments.data());
    _exit(127);
  }
  int status = 0;
  rusage usage{};
  if (wait4(child, &status, 0, &usage) != child || !WIFEXITED(status) || WEXITSTATUS(status) > 1)
    throw std::runtime_error(command[0] + " failed");
  return {absl::ToDoubleMilliseconds(absl::Now() - start),
          static_cast<double>(usage.ru_maxrss) / 1024};
}

}  // namespace

Measurement MedianAndPeak(std::vector<Measurement> runs) {
  std::ranges::sort(runs, {}, &Measurement::milliseconds);
  return {runs[runs.size() / 2].milliseconds,
          std::ranges::max(Mapped(runs, &Measurement::peak_megabytes))};
}

std::vector<Measurement> Measure(const std::string& folder,
                                 const std::vector<CommandLine>& commands, int rounds) {
  unsetenv("BUILD_WORKING_DIRECTORY");
  std::vector<std::vector<Measurement>> all(commands.size());
  for (int round = 0; round < rounds; ++round) {
    for (size_t i = 0; i < commands.size(); ++i) all[i].push_back(RunOnce(folder, commands[i]));
  }
  return Mapped(all, MedianAndPeak);
}

std::string Runfile(const std::string& path) { return std::filesystem::canonical(path); }

void PrintRow(std::string_view what, const Measurement& measured, std::string_view remark) {
  std::cout << absl::StrFormat("%-34s %9.1f ms %6.0f MB  %s\n", what, measured.milliseconds,
                               measured.peak_megabytes, remark);
}

}  // namespace muster::testing

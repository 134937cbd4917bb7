// This process's environment, clock, signals and standard streams.

#ifndef MUSTER_LIB_HOST_PROCESS_H_
#define MUSTER_LIB_HOST_PROCESS_H_

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "absl/status/status.h"
#include "absl/time/civil_time.h"

namespace muster {

// An environment variable, unless it is unset or empty.
std::optional<std::string> Environment(const char* name);

// In UTC.
absl::CivilDay Today();
int64_t UnixSeconds();
void SleepSeconds(int64_t seconds);

// The descriptors of the standard streams.
inline constexpr int kStdin = 0;
inline constexpr int kStdout = 1;
inline constexpr int kStderr = 2;

bool IsTerminal(int descriptor);

// Sets up signals, the heap and the working folder, at the start of a tool.
absl::Status PrepareProcess();

// The file that this process runs, by the name of the hard link that it was started under.
std::string OwnProgram();

// Runs a program in place of this one. Returns only if that fails.
absl::Status ReplaceProcess(std::vector<std::string> arguments);

}  // namespace muster

#endif  // MUSTER_LIB_HOST_PROCESS_H_

// Starts a traced child process with the sandbox's restrictions and resource limits.

#ifndef MUSTER_LIB_SANDBOX_SPAWN_H_
#define MUSTER_LIB_SANDBOX_SPAWN_H_

#include <sys/types.h>

#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "lib/sandbox/descriptor.h"
#include "lib/sandbox/file_access.h"

namespace muster::sandbox {

// The calls that stop a command so that its observer sees them. Each level includes those before
// it.
enum class Watch {
  kNothing,
  kFiles,    // Those that open, run, change or test a file.
  kLookups,  // Those of a walk through a tree too, of which there can be many.
};

struct Command {
  std::vector<std::string> arguments;    // The first is an absolute path.
  std::vector<std::string> environment;  // The whole environment, as NAME=VALUE.
  std::string folder;
  Watch watch = Watch::kFiles;
};

// These limits apply to each step.
inline constexpr int64_t kMostMemoryBytes = int64_t{2} << 30;
inline constexpr int64_t kMostDiskBytes = int64_t{1} << 30;
inline constexpr int64_t kMostNewFiles = 200'000;
inline constexpr size_t kMostThreads = 512;
inline constexpr size_t kMostPrintedBytes = size_t{4} << 20;

// Starts a child that the calling thread traces. The child stops at once. When it is resumed, it
// confines itself and runs the command, with both output streams going to `output`.
absl::StatusOr<pid_t> SpawnConfined(Command command, const FileAccess& file_access,
                                    const Descriptor& output);

}  // namespace muster::sandbox

#endif  // MUSTER_LIB_SANDBOX_SPAWN_H_

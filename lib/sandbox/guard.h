// Handles the system calls that the seccomp filter passes to the tracer.

#ifndef MUSTER_LIB_SANDBOX_GUARD_H_
#define MUSTER_LIB_SANDBOX_GUARD_H_

#include <sys/types.h>
#include <sys/utsname.h>

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "lib/sandbox/descriptor.h"
#include "lib/sandbox/file_access.h"

namespace muster::sandbox {

// Returns where a symbolic link leads, or "".
std::string TargetOf(const std::string& link);

// An open file, which stays the same even if a step renames or replaces its path.
struct PinnedFile {
  // Returns nullopt if there is no such file.
  static std::optional<PinnedFile> At(const std::string& path, bool follows_link = true);

  Descriptor descriptor;
  std::string real_path;
};

struct Process {
  std::string program;                 // The file name of what it runs.
  std::vector<std::string> arguments;  // Empty for a thread or a fork.
  bool prints_to_log = false;          // No other program or file takes its output.
};

enum class Use {
  kLook,  // It tests whether the file exists, or asks for its size or the like.
  kRead,
  kRun,
  kWrite,
  kChange,  // It makes, removes or renames the entry, which may be a link.
};

// Is told what a confined program tries to use. A method returns "" to let the program continue.
// Any other text, such as "reads x", kills it and says why its result is unreliable.
class Observer {
 public:
  virtual ~Observer() = default;

  // `caller` is what the process ran before.
  virtual std::string Starts(const Process& /*caller*/, const Process& /*process*/) { return ""; }
  virtual std::string Fails(const Process& /*process*/, int /*exit_code*/) { return ""; }

  // `path` is as the process gave it, and `whole` leads to the same place for Muster.
  virtual std::string Uses(const Process& /*process*/, Use /*use*/, const std::string& /*path*/,
                           const std::string& /*whole*/) {
    return "";
  }

  // What a program is told about the machine.
  utsname names{};
  uint64_t cores = 1;  // One bit for each.
};

// Decides a system call that the filter leaves to the tracer, on the tracer's thread. It returns
// what the program was denied and may have needed, or an empty string.
std::string Guard(pid_t id, const Process& process, const FileAccess& file_access,
                  Observer& observer);

}  // namespace muster::sandbox

#endif  // MUSTER_LIB_SANDBOX_GUARD_H_

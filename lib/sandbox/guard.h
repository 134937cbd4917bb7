// Handles the system calls that the seccomp filter passes to the tracer.

#ifndef MUSTER_LIB_SANDBOX_GUARD_H_
#define MUSTER_LIB_SANDBOX_GUARD_H_

#include <sys/types.h>
#include <sys/user.h>

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "lib/sandbox/descriptor.h"
#include "lib/sandbox/file_access.h"

namespace muster::sandbox {

// A traced thread that is stopped at the start of a system call.
class Tracee {
 public:
  explicit Tracee(pid_t id);

  int64_t call() const { return static_cast<int64_t>(registers_.orig_rax); }
  uint64_t Argument(size_t position) const;
  int IntArgument(size_t position) const { return static_cast<int>(Argument(position)); }

  // These read the thread's memory, and TextAt returns nullopt if it cannot. Other threads can
  // change that memory before the kernel reads it, so the sandbox's safety must not depend on them.
  std::optional<std::string> TextAt(uint64_t address) const;
  std::vector<std::string> TextsAt(uint64_t address) const;

  // Converts the thread's path, relative to its descriptor or AT_FDCWD, to one that we can open.
  std::string PathFrom(int folder, const std::string& path) const;

  // Returns the file name of the program that it runs.
  std::string Program() const;

  // Skips the call and makes it return `result`: a value, or a negated error number.
  void Answer(int result);

 private:
  pid_t id_;
  user_regs_struct registers_{};
};

// An open file, which stays the same even if a step renames or replaces its path.
struct PinnedFile {
  // Returns nullopt if there is no such file.
  static std::optional<PinnedFile> At(const std::string& path);

  Descriptor descriptor;
  std::string real_path;
};

// Is told what a confined program tries to use. A method returns "" to let the program continue.
// Any other text, such as "reads x", kills it and says why its result is unreliable.
class Observer {
 public:
  virtual ~Observer() = default;

  // `caller` is the name of the program that starts it.
  virtual std::string Starts(const std::string& /*caller*/,
                             std::span<const std::string> /*arguments*/) {
    return "";
  }
  virtual std::string Fails(const std::string& /*program*/, int /*exit_code*/) { return ""; }
  virtual std::string Reads(const PinnedFile& /*file*/) { return ""; }
  virtual std::string Misses(const std::string& /*path*/, bool /*to_run_it*/) { return ""; }
};

// Decides a system call that the filter leaves to the tracer, on the tracer's thread. It returns
// what the program was denied and may have needed, or an empty string.
std::string Guard(Tracee& tracee, const FileAccess& file_access, Observer& observer);

}  // namespace muster::sandbox

#endif  // MUSTER_LIB_SANDBOX_GUARD_H_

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

// A traced thread that stands at the start of a system call.
class Tracee {
 public:
  explicit Tracee(pid_t id);

  int64_t call() const { return static_cast<int64_t>(registers_.orig_rax); }
  uint64_t Argument(size_t position) const;
  int IntArgument(size_t position) const { return static_cast<int>(Argument(position)); }

  // Its other threads can change these before the kernel reads them, so no wall rests on them.
  // Nothing if its memory cannot be read.
  std::optional<std::string> TextAt(uint64_t address) const;
  std::vector<std::string> TextsAt(uint64_t address) const;

  // A path as it means it, from a descriptor of its own or AT_FDCWD, spelled for use by us.
  std::string PathFrom(int folder, const std::string& path) const;

  // The file name of the program that it runs.
  std::string Program() const;

  // The call is not made, and returns this: a value, or an error number negated.
  void Answer(int result);

 private:
  pid_t id_;
  user_regs_struct registers_{};
};

// A file that stays the same, however a step moves its name around.
struct PinnedFile {
  // Nothing if there is none.
  static std::optional<PinnedFile> At(const std::string& path);

  Descriptor descriptor;
  std::string real_path;
};

// Is told what a confined program reaches for. An answer that is not empty says why the program
// cannot be believed, as in "reads x", and ends it.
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

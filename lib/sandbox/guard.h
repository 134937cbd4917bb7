#ifndef MUSTER_LIB_SANDBOX_GUARD_H_
#define MUSTER_LIB_SANDBOX_GUARD_H_

#include <span>
#include <string>

#include "lib/sandbox/file_walls.h"
#include "lib/sandbox/tracee.h"

namespace muster::sandbox {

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
std::string Guard(Tracee& tracee, const FileWalls& walls, Observer& observer);

}  // namespace muster::sandbox

#endif  // MUSTER_LIB_SANDBOX_GUARD_H_

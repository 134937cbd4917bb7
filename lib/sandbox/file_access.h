#ifndef MUSTER_LIB_SANDBOX_FILE_ACCESS_H_
#define MUSTER_LIB_SANDBOX_FILE_ACCESS_H_

#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "lib/sandbox/descriptor.h"

namespace muster::sandbox {

// The files that a process may use, each with all that is below it. Paths are absolute and real.
struct FileAccess {
  bool CanRead(const std::string& path) const;
  bool CanWrite(const std::string& path) const;

  // Its rights over names and modes too, which it has only in the `owned` folders.
  bool Owns(const std::string& path) const;

  std::vector<std::string> readable;
  std::vector<std::string> rewritable;  // It may write to these, but not make or remove any.
  std::vector<std::string> owned;
};

// A Landlock ruleset. It fails if the kernel has none that can hold these walls.
absl::StatusOr<Descriptor> MakeRuleset(const FileAccess& file_access);

// Confines this thread for good. Safe between fork and exec.
bool Enforce(const Descriptor& ruleset);

}  // namespace muster::sandbox

#endif  // MUSTER_LIB_SANDBOX_FILE_ACCESS_H_

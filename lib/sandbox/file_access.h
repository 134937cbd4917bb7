// Lists the files that a sandboxed process may use, and enforces that with Landlock.

#ifndef MUSTER_LIB_SANDBOX_FILE_ACCESS_H_
#define MUSTER_LIB_SANDBOX_FILE_ACCESS_H_

#include <string>
#include <vector>

#include "absl/status/status.h"
#include "lib/sandbox/descriptor.h"

namespace muster::sandbox {

// Each path includes everything below it. Paths are absolute and contain no symbolic links.
struct FileAccess {
  bool CanRead(const std::string& path) const;
  bool CanWrite(const std::string& path) const;

  // Whether the process may also create, remove and chmod files there.
  bool Owns(const std::string& path) const;

  // Makes `ruleset` from the lists. Fails if the kernel's Landlock is missing or too old.
  absl::Status Seal();

  std::vector<std::string> readable;
  std::vector<std::string> rewritable;  // It may write to these, but not make or remove any.
  std::vector<std::string> owned;
  Descriptor ruleset{-1};
};

// Confines this thread permanently. It is safe to call between fork and exec.
bool Enforce(const Descriptor& ruleset);

}  // namespace muster::sandbox

#endif  // MUSTER_LIB_SANDBOX_FILE_ACCESS_H_

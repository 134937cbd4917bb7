#include "lib/sandbox/file_access.h"

#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstdint>
#include <span>
#include <string>

#include "absl/status/status.h"
#include "lib/base/path.h"
#include "lib/base/status_macros.h"
#include "lib/host/file_io.h"
#include "lib/sandbox/descriptor.h"

namespace muster::sandbox {
namespace {

// Landlock's interface, which is newer than the toolchain's kernel headers.
constexpr int kCreateRuleset = 444;
constexpr int kAddRule = 445;
constexpr int kRestrictSelf = 446;
constexpr int kAskVersion = 1;
constexpr int kPathBeneath = 1;
constexpr int kVersionWithTruncate = 3;

constexpr uint64_t kExecute = 1 << 0;
constexpr uint64_t kWriteFile = 1 << 1;
constexpr uint64_t kReadFile = 1 << 2;
constexpr uint64_t kReadFolder = 1 << 3;
constexpr uint64_t kMakeDevices = 1 << 6 | 1 << 11;
constexpr uint64_t kTruncate = 1 << 14;
constexpr uint64_t kEverything = (kTruncate << 1) - 1;

struct __attribute__((packed)) PathRule {
  uint64_t rights;
  int32_t descriptor;
};

bool AnyHolds(std::span<const std::string> folders, const std::string& path) {
  return std::ranges::any_of(folders, [&](const std::string& folder) {
    return path.starts_with(folder) && (path.size() == folder.size() || path[folder.size()] == '/');
  });
}

absl::Status Grant(std::span<const std::string> paths, uint64_t rights, const Descriptor& ruleset) {
  constexpr uint64_t kForFiles = kExecute | kWriteFile | kReadFile | kTruncate;
  for (const std::string& path : paths) {
    const Descriptor file(open(path.c_str(), O_PATH | O_CLOEXEC));
    const PathRule rule{IsFolder(path) ? rights : rights & kForFiles, file.get()};
    if (file.valid() && syscall(kAddRule, ruleset.get(), kPathBeneath, &rule, 0) != 0)
      return absl::ErrnoToStatus(errno, "cannot add a Landlock rule for " + path);
  }
  return absl::OkStatus();
}

}  // namespace

bool FileAccess::CanRead(const std::string& path) const {
  return CanWrite(path) || AnyHolds(readable, path);
}

bool FileAccess::CanWrite(const std::string& path) const {
  return Owns(path) || AnyHolds(rewritable, path);
}

bool FileAccess::Owns(const std::string& path) const { return AnyHolds(owned, path); }

absl::Status FileAccess::Seal() {
  if (syscall(kCreateRuleset, nullptr, 0, kAskVersion) < kVersionWithTruncate)
    return absl::UnavailableError("Landlock is turned off, or this kernel is older than Linux 6.2");
  ruleset =
      Descriptor(static_cast<int>(syscall(kCreateRuleset, &kEverything, sizeof kEverything, 0)));
  if (!ruleset.valid()) return absl::ErrnoToStatus(errno, "cannot create a Landlock ruleset");
  constexpr uint64_t kRead = kReadFile | kReadFolder;
  RETURN_IF_ERROR(Grant(readable, kRead | kExecute, ruleset));
  RETURN_IF_ERROR(Grant(rewritable, kRead | kWriteFile | kTruncate, ruleset));
  return Grant(owned, kEverything & ~kMakeDevices, ruleset);
}

bool Enforce(const Descriptor& ruleset) { return syscall(kRestrictSelf, ruleset.get(), 0) == 0; }

}  // namespace muster::sandbox

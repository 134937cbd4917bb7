#include "lib/sandbox/guard.h"

#include <fcntl.h>
#include <sys/ptrace.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <sys/un.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <csignal>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <filesystem>
#include <limits>
#include <optional>
#include <string>
#include <string_view>
#include <system_error>
#include <utility>
#include <vector>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/strip.h"
#include "lib/base/path.h"
#include "lib/host/file_io.h"
#include "lib/sandbox/descriptor.h"
#include "lib/sandbox/file_access.h"
#include "re2/re2.h"

namespace muster::sandbox {
namespace {

constexpr size_t kPage = 4096;

// Reads no further than the end of a page, since the next page may not be mapped.
std::string ReadMemory(pid_t id, uint64_t address, size_t most) {
  std::string bytes(std::min(most, kPage - address % kPage), '\0');
  const iovec ours{bytes.data(), bytes.size()};
  // NOLINTNEXTLINE(performance-no-int-to-ptr): it is an address in another process.
  const iovec theirs{reinterpret_cast<void*>(address), bytes.size()};
  bytes.resize(std::max<ssize_t>(process_vm_readv(id, &ours, 1, &theirs, 1, 0), 0));
  return bytes;
}

std::string TargetOf(const std::string& link) {
  std::error_code ignored;
  return std::filesystem::read_symlink(link, ignored);
}

}  // namespace

Tracee::Tracee(pid_t id) : id_(id) { ptrace(PTRACE_GETREGS, id, nullptr, &registers_); }

uint64_t Tracee::Argument(size_t position) const {
  return std::array{registers_.rdi, registers_.rsi, registers_.rdx}.at(position);
}

std::optional<std::string> Tracee::TextAt(uint64_t address) const {
  std::string text;
  while (address != 0 && text.size() < kPage) {
    const std::string more = ReadMemory(id_, address + text.size(), kPage);
    if (more.empty()) return std::nullopt;
    text += more.substr(0, more.find('\0'));
    if (absl::StrContains(more, '\0')) break;
  }
  return text;
}

std::vector<std::string> Tracee::TextsAt(uint64_t address) const {
  constexpr size_t kMost = 64;
  std::vector<std::string> texts;
  for (uint64_t next = 0; texts.size() < kMost; address += sizeof next) {
    const std::string pointer = ReadMemory(id_, address, sizeof next);
    if (pointer.size() < sizeof next) break;
    std::memcpy(&next, pointer.data(), sizeof next);
    if (next == 0) break;
    texts.push_back(TextAt(next).value_or(""));
  }
  return texts;
}

std::string Tracee::PathFrom(int folder, const std::string& path) const {
  const std::string own = absl::StrCat("/proc/", id_, "/");
  if (std::string_view rest = path; absl::ConsumePrefix(&rest, "/proc/self/"))
    return absl::StrCat(own, rest);
  if (path.starts_with('/')) return path;
  return JoinPath(folder == AT_FDCWD ? own + "cwd" : absl::StrCat(own, "fd/", folder), path);
}

std::string Tracee::Program() const {
  return BaseName(TargetOf(absl::StrCat("/proc/", id_, "/exe")));
}

void Tracee::Answer(int result) {
  user_regs_struct skipped = registers_;
  skipped.orig_rax = ~uint64_t{0};
  skipped.rax = static_cast<int64_t>(result);
  // If the call cannot be skipped, the thread is killed before it makes it.
  if (ptrace(PTRACE_SETREGS, id_, nullptr, &skipped) != 0) kill(id_, SIGKILL);
}

std::optional<PinnedFile> PinnedFile::At(const std::string& path) {
  Descriptor descriptor(open(path.c_str(), O_PATH | O_CLOEXEC));
  if (!descriptor.valid()) return std::nullopt;
  std::string real_path = TargetOf(descriptor.Link());
  return PinnedFile{std::move(descriptor), std::move(real_path)};
}

namespace {

constexpr int kAccessAt2 = 439;  // Newer than the toolchain's headers.

// Only its tracer can wait for a thread that is not its child.
bool IsTraced(pid_t id) {
  siginfo_t ignored;
  return id > 0 &&
         waitid(P_PID, id, &ignored, WEXITED | WNOHANG | WNOWAIT | __WALL | __WNOTHREAD) == 0;
}

// Libraries look for settings in these folders, and work without them.
bool IsOfTheSystem(const std::string& path) {
  static const LazyRE2 kSystem = {"/(dev|etc|proc|sys|usr)(/|$)"};
  std::string_view rest = path;
  return RE2::Consume(&rest, *kSystem);
}

class Call {
 public:
  Call(Tracee& tracee, const FileAccess& file_access, Observer& observer)
      : tracee_(tracee), file_access_(file_access), observer_(observer) {}

  std::string Decide() && {
    switch (tracee_.call()) {
      case SYS_socket:
        tracee_.Answer(-EACCES);
        return "tries to use the network";
      case SYS_connect:
        return Connect();
      case SYS_kill:
      case SYS_tkill:
      case SYS_tgkill:
        return Signal(tracee_.IntArgument(0));
      case SYS_chmod:
        return ChangeMode(AT_FDCWD, TextOf(0), tracee_.IntArgument(1));
      case SYS_fchmod:
        return ChangeMode(tracee_.IntArgument(0), "", tracee_.IntArgument(1));
      case SYS_fchmodat:
        return ChangeMode(tracee_.IntArgument(0), TextOf(1), tracee_.IntArgument(2));
      case SYS_open:
        return Open(AT_FDCWD, TextOf(0), tracee_.IntArgument(1));
      case SYS_openat:
        return Open(tracee_.IntArgument(0), TextOf(1), tracee_.IntArgument(2));
      case SYS_mkdir:
        return MakeFolder(TextOf(0));
      case SYS_mkdirat:
        return MakeFolder(TextOf(1));
      case SYS_execve:
        return Start(TextOf(0));
      case SYS_stat:
      case SYS_access:
        return Probe(TextOf(0));
      case SYS_newfstatat:
      case SYS_statx:
      case SYS_faccessat:
      case kAccessAt2:
        return Probe(TextOf(1));
      default:
        return "";
    }
  }

 private:
  static constexpr const char* kHidden = "uses a path that Muster cannot read";

  std::optional<std::string> TextOf(size_t argument) const {
    return tracee_.TextAt(tracee_.Argument(argument));
  }

  std::string Connect() {
    static const LazyRE2 kUserDatabase = {"^(/var)?/(run/(nscd|systemd/userdb)|lib/sss)/"};
    const std::string address =
        tracee_.TextAt(tracee_.Argument(1) + offsetof(sockaddr_un, sun_path)).value_or("");
    tracee_.Answer(-ENOENT);
    return RE2::PartialMatch(address, *kUserDatabase) ? "" : "tries to reach a socket";
  }

  // The step has a session of its own, so a group that one of its processes leads holds no other.
  std::string Signal(pid_t target) {
    const bool within = target == 0 || (target < -1 && target != std::numeric_limits<pid_t>::min()
                                            ? IsTraced(-target)
                                            : IsTraced(target));
    if (!within) tracee_.Answer(-ESRCH);
    return "";
  }

  // Landlock does not cover modes, so the tracer changes them for the step where it is allowed.
  std::string ChangeMode(int folder, const std::optional<std::string>& path, int mode) {
    const std::optional<PinnedFile> file =
        path ? PinnedFile::At(tracee_.PathFrom(folder, *path)) : std::nullopt;
    int error = file ? EPERM : ENOENT;
    if (file && file_access_.Owns(file->real_path))
      error = chmod(file->descriptor.Link().c_str(), mode & ACCESSPERMS) == 0 ? 0 : errno;
    tracee_.Answer(-error);
    return "";
  }

  std::string Open(int folder, const std::optional<std::string>& path, int flags) {
    if (!path) return kHidden;
    if (IsOfTheSystem(*path) && (flags & O_CREAT) == 0) return "";
    if (path->starts_with("/dev/") || (flags & O_PATH) != 0) return "";
    const std::string whole = tracee_.PathFrom(folder, *path);
    const std::optional<PinnedFile> file = PinnedFile::At(whole);
    if ((flags & O_ACCMODE) != O_RDONLY) {
      const std::string real = file ? file->real_path : RealPath(whole);
      return file_access_.CanWrite(real) || !real.starts_with('/')
                 ? ""
                 : absl::StrCat("writes to ", *path, ", outside its copy");
    }
    if (!file) return "";
    if (file_access_.CanRead(file->real_path)) return observer_.Reads(*file);
    return IsOfTheSystem(file->real_path) || IsFolder(file->real_path)
               ? ""
               : absl::StrCat("reads ", *path, ", outside its copy");
  }

  std::string MakeFolder(const std::optional<std::string>& path) {
    if (!path) return kHidden;
    return !path->starts_with('/') || IsFolder(*path) || file_access_.Owns(RealPath(*path))
               ? ""
               : absl::StrCat("makes ", *path, ", outside its copy");
  }

  std::string Start(const std::optional<std::string>& path) {
    if (!path) return kHidden;
    const std::optional<PinnedFile> file = PinnedFile::At(tracee_.PathFrom(AT_FDCWD, *path));
    if (!file) return observer_.Misses(*path, /*to_run_it=*/true);
    if (!file_access_.CanRead(file->real_path))
      return absl::StrCat("runs ", *path, ", outside its copy");
    return observer_.Starts(tracee_.Program(), tracee_.TextsAt(tracee_.Argument(1)));
  }

  std::string Probe(const std::optional<std::string>& path) {
    if (!path) return kHidden;
    return path->starts_with('/') && access(path->c_str(), F_OK) != 0
               ? observer_.Misses(*path, /*to_run_it=*/false)
               : "";
  }

  Tracee& tracee_;
  const FileAccess& file_access_;
  Observer& observer_;
};

}  // namespace

std::string Guard(Tracee& tracee, const FileAccess& file_access, Observer& observer) {
  return Call(tracee, file_access, observer).Decide();
}

}  // namespace muster::sandbox

#include "lib/sandbox/guard.h"

#include <fcntl.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/un.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cerrno>
#include <cstddef>
#include <limits>
#include <optional>
#include <string>
#include <string_view>

#include "absl/strings/str_cat.h"
#include "lib/host/file_io.h"
#include "lib/sandbox/file_walls.h"
#include "lib/sandbox/tracee.h"
#include "re2/re2.h"

namespace muster::sandbox {
namespace {

constexpr int kAccessAt2 = 439;  // Newer than the toolchain's headers.

// Only its tracer can wait for a thread that is not its child.
bool IsTraced(pid_t id) {
  siginfo_t ignored;
  return id > 0 &&
         waitid(P_PID, id, &ignored, WEXITED | WNOHANG | WNOWAIT | __WALL | __WNOTHREAD) == 0;
}

// Libraries look into these for settings, and do without.
bool IsOfTheSystem(const std::string& path) {
  static const LazyRE2 kSystem = {"/(dev|etc|proc|sys|usr)(/|$)"};
  std::string_view rest = path;
  return RE2::Consume(&rest, *kSystem);
}

class Call {
 public:
  Call(Tracee& tracee, const FileWalls& walls, Observer& observer)
      : tracee_(tracee), walls_(walls), observer_(observer) {}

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
  static constexpr const char* kHidden = "hides what it reads";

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

  // Landlock does not cover modes, so this changes them itself, where the step may.
  std::string ChangeMode(int folder, const std::optional<std::string>& path, int mode) {
    const std::optional<PinnedFile> file =
        path ? PinnedFile::At(tracee_.PathFrom(folder, *path)) : std::nullopt;
    int error = file ? EPERM : ENOENT;
    if (file && walls_.Owns(file->real_path))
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
      return walls_.CanWrite(real) || !real.starts_with('/')
                 ? ""
                 : absl::StrCat("writes to ", *path, ", outside its copy");
    }
    if (!file) return "";
    if (walls_.CanRead(file->real_path)) return observer_.Reads(*file);
    return IsOfTheSystem(file->real_path) || IsFolder(file->real_path)
               ? ""
               : absl::StrCat("reads ", *path, ", outside its copy");
  }

  std::string MakeFolder(const std::optional<std::string>& path) {
    if (!path) return kHidden;
    return !path->starts_with('/') || IsFolder(*path) || walls_.Owns(RealPath(*path))
               ? ""
               : absl::StrCat("makes ", *path, ", outside its copy");
  }

  std::string Start(const std::optional<std::string>& path) {
    if (!path) return kHidden;
    const std::optional<PinnedFile> file = PinnedFile::At(tracee_.PathFrom(AT_FDCWD, *path));
    if (!file) return observer_.Misses(*path, /*to_run_it=*/true);
    if (!walls_.CanRead(file->real_path)) return absl::StrCat("runs ", *path, ", outside its copy");
    return observer_.Starts(tracee_.Program(), tracee_.TextsAt(tracee_.Argument(1)));
  }

  std::string Probe(const std::optional<std::string>& path) {
    if (!path) return kHidden;
    return path->starts_with('/') && access(path->c_str(), F_OK) != 0
               ? observer_.Misses(*path, /*to_run_it=*/false)
               : "";
  }

  Tracee& tracee_;
  const FileWalls& walls_;
  Observer& observer_;
};

}  // namespace

std::string Guard(Tracee& tracee, const FileWalls& walls, Observer& observer) {
  return Call(tracee, walls, observer).Decide();
}

}  // namespace muster::sandbox

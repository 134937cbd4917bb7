#include "lib/sandbox/guard.h"

#include <fcntl.h>
#include <sys/ptrace.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <sys/un.h>
#include <sys/user.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <csignal>
#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <initializer_list>
#include <limits>
#include <optional>
#include <string>
#include <string_view>
#include <system_error>
#include <utility>

#include "absl/functional/function_ref.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/strip.h"
#include "lib/base/containers.h"
#include "lib/base/path.h"
#include "lib/sandbox/descriptor.h"
#include "lib/sandbox/file_access.h"
#include "re2/re2.h"

namespace muster::sandbox {
namespace {

constexpr size_t kPage = 4096;

// A traced thread that is stopped at the start of a system call.
class Tracee {
 public:
  explicit Tracee(pid_t id) : id_(id) { ptrace(PTRACE_GETREGS, id, nullptr, &registers_); }

  int call() const { return static_cast<int>(registers_.orig_rax); }
  uint64_t Argument(size_t position) const {
    return std::array{registers_.rdi, registers_.rsi, registers_.rdx, registers_.r10}.at(position);
  }
  int IntArgument(size_t position) const { return static_cast<int>(Argument(position)); }

  // Copies to or from the thread's memory. Other threads can change that before the kernel reads
  // it, so the sandbox's safety must not depend on what is read.
  bool Copy(decltype(&process_vm_readv) transfer, uint64_t address, void* bytes,
            size_t size) const {
    const iovec ours{bytes, size};
    // NOLINTNEXTLINE(performance-no-int-to-ptr): it is an address in another process.
    const iovec theirs{reinterpret_cast<void*>(address), size};
    return std::cmp_equal(transfer(id_, &ours, 1, &theirs, 1, 0), size);
  }

  std::optional<std::string> TextAt(uint64_t address) const {
    std::string text;
    for (std::array<char, kPage> page; address != 0 && text.size() < kPage;) {
      // The next page may not be mapped.
      const std::string_view more(page.data(), kPage - (address + text.size()) % kPage);
      if (!Copy(process_vm_readv, address + text.size(), page.data(), more.size()))
        return std::nullopt;
      text += more.substr(0, more.find('\0'));
      if (absl::StrContains(more, '\0')) break;
    }
    return text;
  }

  // Converts the thread's path, relative to its descriptor or AT_FDCWD, to one that we can open.
  std::string PathFrom(int folder, const std::string& path) const {
    const std::string own = absl::StrCat("/proc/", id_, "/");
    if (std::string_view rest = path; absl::ConsumePrefix(&rest, "/proc/self/"))
      return absl::StrCat(own, rest);
    if (path.starts_with('/')) return path;
    return JoinPath(folder == AT_FDCWD ? own + "cwd" : absl::StrCat(own, "fd/", folder), path);
  }

  // Skips the call and makes it return `result`: a value, or a negated error number.
  void Answer(int result) const {
    user_regs_struct skipped = registers_;
    skipped.orig_rax = ~uint64_t{0};
    skipped.rax = static_cast<int64_t>(result);
    // If the call cannot be skipped, the thread is killed before it makes it.
    if (ptrace(PTRACE_SETREGS, id_, nullptr, &skipped) != 0) kill(id_, SIGKILL);
  }

 private:
  pid_t id_;
  user_regs_struct registers_{};
};

constexpr int kAccessAt2 = 439;  // Newer than the toolchain's headers.

// Only its tracer can wait for a thread that is not its child.
bool IsTraced(pid_t id) {
  siginfo_t ignored;
  return id > 0 &&
         waitid(P_PID, id, &ignored, WEXITED | WNOHANG | WNOWAIT | __WALL | __WNOTHREAD) == 0;
}

Use UseOfOpen(int flags) {
  if ((flags & O_PATH) != 0) return Use::kLook;
  return (flags & (O_ACCMODE | O_CREAT | O_TRUNC)) == O_RDONLY ? Use::kRead : Use::kWrite;
}

class Call {
 public:
  Call(pid_t id, const Process& process, const FileAccess& file_access, Observer& observer)
      : tracee_(id), process_(process), file_access_(file_access), observer_(observer) {}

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
      case SYS_utimensat:
        return ChangeTimes();
      case SYS_uname:
        return Reply(0, observer_.names, 0);
      case SYS_sched_getaffinity:
        return Reply(2, observer_.cores, sizeof observer_.cores);
      case SYS_fcntl:
      case SYS_ioctl:
        // These ask about terminals, or for a faster way to copy.
        tracee_.Answer(-ENOSYS);
        return "";
      case SYS_open:
        return Tell(UseOfOpen(tracee_.IntArgument(1)), 0);
      case SYS_openat:
        return TellAt(UseOfOpen(tracee_.IntArgument(2)), 1);
      case SYS_execve:
        return Tell(Use::kRun, 0);
      case SYS_symlink:
        return Tell(Use::kChange, 1);
      case SYS_symlinkat:
        return TellAt(Use::kChange, 2);
      default:
        return DecideByKind();
    }
  }

 private:
  bool IsOneOf(std::initializer_list<int> calls) const { return Contains(calls, tracee_.call()); }

  std::string DecideByKind() {
    if (IsOneOf({SYS_newfstatat, SYS_statx, SYS_faccessat, kAccessAt2, SYS_readlinkat}))
      return TellAt(Use::kLook, 1);
    if (IsOneOf({SYS_access, SYS_chdir, SYS_lstat, SYS_readlink, SYS_stat}))
      return Tell(Use::kLook, 0);
    if (IsOneOf({SYS_creat, SYS_truncate})) return Tell(Use::kWrite, 0);
    if (IsOneOf({SYS_mkdir, SYS_mknod, SYS_rmdir, SYS_unlink})) return Tell(Use::kChange, 0);
    if (IsOneOf({SYS_mkdirat, SYS_mknodat, SYS_unlinkat})) return TellAt(Use::kChange, 1);
    if (IsOneOf({SYS_link, SYS_rename}))
      return std::max(Tell(Use::kChange, 0), Tell(Use::kChange, 1));
    if (IsOneOf({SYS_linkat, SYS_renameat, SYS_renameat2}))
      return std::max(TellAt(Use::kChange, 1), TellAt(Use::kChange, 3));
    tracee_.Answer(-ENOSYS);
    return absl::StrCat("runs ", process_.program, ", whose system call ", tracee_.call(),
                        " the sandbox refuses");
  }

  std::optional<std::string> TextOf(size_t argument) const {
    return tracee_.TextAt(tracee_.Argument(argument));
  }

  std::string Tell(Use use, int folder, const std::optional<std::string>& path) {
    if (!path) return "uses a path that Muster cannot read";
    return observer_.Uses(process_, use, *path, tracee_.PathFrom(folder, *path));
  }
  std::string Tell(Use use, size_t path) { return Tell(use, AT_FDCWD, TextOf(path)); }
  std::string TellAt(Use use, size_t path) {
    return Tell(use, tracee_.IntArgument(path - 1), TextOf(path));
  }

  template <typename Data>
  std::string Reply(size_t argument, Data data, int result) {
    tracee_.Answer(tracee_.Copy(process_vm_writev, tracee_.Argument(argument), &data, sizeof data)
                       ? result
                       : -EFAULT);
    return "";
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

  // Landlock covers neither modes nor times, so the tracer changes them where the step may.
  std::string Change(int folder, const std::optional<std::string>& path, bool follows_link,
                     absl::FunctionRef<int(const char*)> change) {
    const std::optional<PinnedFile> file =
        path ? PinnedFile::At(tracee_.PathFrom(folder, *path), follows_link) : std::nullopt;
    std::string trouble = Tell(follows_link ? Use::kWrite : Use::kChange, folder, path);
    int error = file ? EPERM : ENOENT;
    if (file && file_access_.Owns(file->real_path))
      error = change(file->descriptor.Link().c_str()) == 0 ? 0 : errno;
    tracee_.Answer(-error);
    return trouble;
  }

  std::string ChangeMode(int folder, const std::optional<std::string>& path, int mode) {
    return Change(folder, path, /*follows_link=*/true,
                  [&](const char* file) { return chmod(file, mode & ACCESSPERMS); });
  }

  std::string ChangeTimes() {
    std::array<timespec, 2> times{};
    const bool is_given =
        tracee_.Copy(process_vm_readv, tracee_.Argument(2), times.data(), sizeof times);
    return Change(tracee_.IntArgument(0), TextOf(1),
                  (tracee_.IntArgument(3) & AT_SYMLINK_NOFOLLOW) == 0, [&](const char* file) {
                    return utimensat(AT_FDCWD, file, is_given ? times.data() : nullptr, 0);
                  });
  }

  Tracee tracee_;
  const Process& process_;
  const FileAccess& file_access_;
  Observer& observer_;
};

}  // namespace

std::string TargetOf(const std::string& link) {
  std::error_code ignored;
  return std::filesystem::read_symlink(link, ignored);
}

std::optional<PinnedFile> PinnedFile::At(const std::string& path, bool follows_link) {
  Descriptor descriptor(open(path.c_str(), O_PATH | O_CLOEXEC | (follows_link ? 0 : O_NOFOLLOW)));
  if (!descriptor.valid()) return std::nullopt;
  std::string real_path = TargetOf(descriptor.Link());
  return PinnedFile{std::move(descriptor), std::move(real_path)};
}

std::string Guard(pid_t id, const Process& process, const FileAccess& file_access,
                  Observer& observer) {
  return Call(id, process, file_access, observer).Decide();
}

}  // namespace muster::sandbox

#include "lib/sandbox/call_filter.h"

#include <fcntl.h>
#include <sched.h>
#include <seccomp.h>
#include <sys/ioctl.h>
#include <sys/socket.h>

#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <memory>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/base/no_destructor.h"
#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "absl/strings/str_split.h"

namespace muster::sandbox {
namespace {

// These touch only the process itself, what it has opened, or files as far as Landlock lets them.
constexpr std::string_view kAllowed =
    "alarm arch_prctl brk capget chdir clock_getres clock_gettime clock_nanosleep close "
    "close_range copy_file_range creat dup dup2 dup3 epoll_create epoll_create1 epoll_ctl "
    "epoll_pwait epoll_pwait2 epoll_wait eventfd eventfd2 exit exit_group fadvise64 fchdir "
    "fdatasync flock fork fstat fstatfs fsync ftruncate futex getcpu getcwd getdents getdents64 "
    "getegid geteuid getgid getgroups getitimer getpeername getpgid getpgrp getpid getppid "
    "getpriority getrandom getresgid getresuid getrlimit getrusage getsid getsockname getsockopt "
    "gettid gettimeofday getuid link linkat lseek lstat madvise membarrier mincore "
    "mknod mknodat mmap mprotect mremap msync munmap nanosleep pause pipe pipe2 pkey_alloc "
    "pkey_free pkey_mprotect poll ppoll prctl pread64 preadv preadv2 pselect6 pwrite64 pwritev "
    "pwritev2 read readlink readlinkat readv recvfrom recvmsg rename renameat renameat2 "
    "restart_syscall rmdir rseq rt_sigaction rt_sigpending rt_sigprocmask rt_sigreturn "
    "rt_sigsuspend rt_sigtimedwait sched_get_priority_max sched_get_priority_min "
    "sched_getaffinity sched_getparam sched_getscheduler sched_yield select sendfile sendmsg "
    "sendto set_robust_list set_tid_address setgid setitimer setpgid setresgid setresuid "
    "setrlimit setsid setsockopt setuid shutdown sigaltstack signalfd signalfd4 splice statfs "
    "symlink symlinkat sysinfo time timer_create timer_delete timer_gettime timer_settime "
    "timerfd_create timerfd_gettime timerfd_settime times truncate umask uname unlink unlinkat "
    "vfork wait4 waitid write writev";

constexpr std::string_view kTraced =
    "access chmod connect execve faccessat faccessat2 fchmod fchmodat kill open openat stat tgkill "
    "tkill mkdir mkdirat";

// Landlock does not cover these. They seem to succeed, as `touch` and `cp -p` need.
constexpr std::string_view kIgnored =
    "chown fchown fchownat futimesat lchown utime utimensat utimes";

constexpr std::string_view kUnsupported =
    "fallocate fgetxattr flistxattr fremovexattr fsetxattr getxattr lgetxattr listxattr llistxattr "
    "lremovexattr lsetxattr removexattr setxattr";

constexpr uint32_t kTrace = SCMP_ACT_TRACE(0);

scmp_arg_cmp Is(unsigned argument, uint64_t value, uint64_t mask = ~uint64_t{0}) {
  return {argument, SCMP_CMP_MASKED_EQ, mask, value};
}

class Builder {
 public:
  absl::StatusOr<std::vector<sock_filter>> Build() && {
    if (filter_ == nullptr) return Refusal();
    Add(SCMP_ACT_ALLOW, kAllowed);
    Add(kTrace, kTraced);
    Add(SCMP_ACT_ERRNO(0), kIgnored);
    Add(SCMP_ACT_ERRNO(EOPNOTSUPP), kUnsupported);
    AddProcessRules();
    AddSocketRules();
    AddFileRules();

    // libseccomp 2.6.0 reads past its program if the buffer is any larger.
    size_t bytes = 0;
    if (failed_ || seccomp_export_bpf_mem(filter_.get(), nullptr, &bytes) != 0) return Refusal();
    std::vector<sock_filter> program(bytes / sizeof(sock_filter));
    if (seccomp_export_bpf_mem(filter_.get(), program.data(), &bytes) != 0) return Refusal();
    return program;
  }

 private:
  static absl::Status Refusal() { return absl::UnavailableError("this kernel lacks seccomp"); }

  void Add(uint32_t action, std::string_view names, std::initializer_list<scmp_arg_cmp> when = {}) {
    for (const std::string_view name : absl::StrSplit(names, ' ')) {
      const int call = seccomp_syscall_resolve_name(std::string(name).c_str());
      failed_ |=
          seccomp_rule_add_array(filter_.get(), action, call, when.size(), when.begin()) != 0;
    }
  }

  void AddProcessRules() {
    constexpr uint64_t kEscapes = CLONE_UNTRACED | CLONE_PARENT | CLONE_NEWNS | CLONE_NEWUSER |
                                  CLONE_NEWPID | CLONE_NEWNET | CLONE_NEWIPC | CLONE_NEWUTS |
                                  CLONE_NEWCGROUP;
    Add(SCMP_ACT_ALLOW, "clone", {Is(0, 0, kEscapes)});
    Add(SCMP_ACT_ALLOW, "prlimit64", {Is(0, 0)});
  }

  // A local stream reaches nothing until it is connected. A datagram socket could send anywhere.
  void AddSocketRules() {
    constexpr uint64_t kTypeMask = 0xF;
    for (const int type : {SOCK_STREAM, SOCK_SEQPACKET})
      Add(SCMP_ACT_ALLOW, "socket socketpair", {Is(0, AF_UNIX), Is(1, type, kTypeMask)});
    for (const int family : {AF_INET, AF_INET6}) Add(kTrace, "socket", {Is(0, family)});
  }

  void AddFileRules() {
    // No search for a program uses these flags, and a walk over a tree nothing else.
    for (const auto& [name, argument] : {std::pair("newfstatat", 3), std::pair("statx", 2)}) {
      Add(kTrace, name, {Is(argument, 0, AT_EMPTY_PATH | AT_SYMLINK_NOFOLLOW)});
      for (const int flag : {AT_EMPTY_PATH, AT_SYMLINK_NOFOLLOW})
        Add(SCMP_ACT_ALLOW, name, {Is(argument, flag, flag)});
    }
    // The others could have the kernel signal another process.
    for (const int command : {F_DUPFD, F_DUPFD_CLOEXEC, F_GETFD, F_SETFD, F_GETFL, F_SETFL, F_GETLK,
                              F_SETLK, F_SETLKW, F_OFD_SETLK, F_OFD_SETLKW, F_GETPIPE_SZ})
      Add(SCMP_ACT_ALLOW, "fcntl", {Is(1, command)});
    for (const int request : {TCGETS, TIOCGWINSZ, FIONREAD, FIONBIO, FIOCLEX, FIONCLEX})
      Add(SCMP_ACT_ALLOW, "ioctl", {Is(1, request)});
  }

  std::unique_ptr<void, decltype(&seccomp_release)> filter_{seccomp_init(SCMP_ACT_ERRNO(ENOSYS)),
                                                            seccomp_release};
  bool failed_ = false;
};

}  // namespace

const absl::StatusOr<std::vector<sock_filter>>& CallFilter() {
  static const absl::NoDestructor<absl::StatusOr<std::vector<sock_filter>>> filter(
      Builder().Build());
  return *filter;
}

}  // namespace muster::sandbox

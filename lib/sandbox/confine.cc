#include "lib/sandbox/confine.h"

#include <fcntl.h>
#include <poll.h>
#include <sched.h>
#include <seccomp.h>
#include <sys/ioctl.h>
#include <sys/ptrace.h>
#include <sys/socket.h>
#include <sys/statvfs.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <atomic>
#include <cerrno>
#include <chrono>
#include <csignal>
#include <cstddef>
#include <cstdint>
#include <fstream>
#include <initializer_list>
#include <memory>
#include <mutex>
#include <string>
#include <string_view>
#include <thread>
#include <utility>
#include <vector>

#include "absl/base/no_destructor.h"
#include "absl/container/flat_hash_map.h"
#include "absl/container/flat_hash_set.h"
#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "absl/time/clock.h"
#include "absl/time/time.h"
#include "lib/base/containers.h"
#include "lib/base/path.h"
#include "lib/base/status_macros.h"
#include "lib/sandbox/descriptor.h"
#include "lib/sandbox/file_access.h"
#include "lib/sandbox/guard.h"
#include "lib/sandbox/spawn.h"

namespace muster::sandbox {
namespace {

// These calls affect only the process itself, or what it has opened.
constexpr std::string_view kAllowed =
    "alarm arch_prctl brk capget clock_getres clock_gettime clock_nanosleep close close_range "
    "copy_file_range dup dup2 dup3 epoll_create epoll_create1 epoll_ctl epoll_pwait epoll_pwait2 "
    "epoll_wait eventfd eventfd2 exit exit_group fadvise64 fchdir fdatasync flock fork fstat "
    "fstatfs fsync ftruncate futex getcpu getcwd getdents getdents64 getegid geteuid getgid "
    "getgroups getitimer getpeername getpgid getpgrp getpid getppid getpriority getrandom "
    "getresgid getresuid getrlimit getrusage getsid getsockname getsockopt gettid gettimeofday "
    "getuid lseek madvise membarrier mincore mmap mprotect mremap msync munmap nanosleep pause "
    "pipe pipe2 pkey_alloc pkey_free pkey_mprotect poll ppoll prctl pread64 preadv preadv2 "
    "pselect6 pwrite64 pwritev pwritev2 read readv recvfrom recvmsg restart_syscall rseq "
    "rt_sigaction rt_sigpending rt_sigprocmask rt_sigreturn rt_sigsuspend rt_sigtimedwait "
    "sched_get_priority_max sched_get_priority_min sched_getparam sched_getscheduler sched_yield "
    "select sendfile sendmsg sendto set_robust_list set_tid_address setgid setitimer setpgid "
    "setresgid setresuid setrlimit setsid setsockopt setuid shutdown sigaltstack signalfd "
    "signalfd4 splice statfs sysinfo time timer_create timer_delete timer_gettime timer_settime "
    "timerfd_create timerfd_gettime timerfd_settime times umask vfork wait4 waitid write writev";

// Landlock decides these, so they are traced only to be observed.
constexpr std::string_view kOnFiles =
    "access creat execve faccessat faccessat2 link linkat mkdir mkdirat mknod mknodat open openat "
    "rename renameat renameat2 rmdir stat symlink symlinkat truncate unlink unlinkat";
constexpr std::string_view kLookups = "chdir lstat readlink readlinkat";

// Libraries try these, and do the same in another way if they fail.
constexpr std::string_view kOptional =
    "clone3 fchmodat2 get_mempolicy io_uring_setup mbind memfd_create mlock mseal openat2 "
    "pidfd_open sched_setaffinity";
constexpr std::string_view kUnsupported =
    "fallocate fgetxattr flistxattr fremovexattr fsetxattr getxattr lgetxattr listxattr llistxattr "
    "lremovexattr lsetxattr removexattr setxattr";

scmp_arg_cmp Is(unsigned argument, uint64_t value, uint64_t mask = ~uint64_t{0}) {
  return {argument, SCMP_CMP_MASKED_EQ, mask, value};
}

class Builder {
 public:
  absl::StatusOr<std::vector<sock_filter>> Build(Watch watch) && {
    if (filter_ == nullptr) return Refusal();
    Add(SCMP_ACT_ALLOW, kAllowed);
    if (watch == Watch::kNothing) Add(SCMP_ACT_ALLOW, kOnFiles);
    if (watch != Watch::kLookups) Add(SCMP_ACT_ALLOW, kLookups);
    Add(SCMP_ACT_ERRNO(ENOSYS), kOptional);
    Add(SCMP_ACT_ERRNO(EOPNOTSUPP), kUnsupported);
    AddProcessRules();
    AddSocketRules();
    AddFileRules(watch);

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
  }

  void AddFileRules(Watch watch) {
    // A search for a program never uses these flags. The first takes an open file, and a walk
    // through a tree uses the second.
    for (const auto& [name, argument] : {std::pair("newfstatat", 3), std::pair("statx", 2)}) {
      if (watch == Watch::kNothing) Add(SCMP_ACT_ALLOW, name);
      if (watch == Watch::kFiles)
        Add(SCMP_ACT_ALLOW, name, {Is(argument, AT_SYMLINK_NOFOLLOW, AT_SYMLINK_NOFOLLOW)});
      Add(SCMP_ACT_ALLOW, name, {Is(argument, AT_EMPTY_PATH, AT_EMPTY_PATH)});
    }
    // Landlock does not cover owners. To keep the owner, as `sed -i` does, changes nothing.
    for (const uint32_t owner : {getuid(), ~uint32_t{0}}) {
      Add(SCMP_ACT_ERRNO(0), "chown fchown lchown", {Is(1, owner, ~uint32_t{0})});
      Add(SCMP_ACT_ERRNO(0), "fchownat", {Is(2, owner, ~uint32_t{0})});
    }
    // Other commands could make the kernel signal another process.
    for (const int command : {F_DUPFD, F_DUPFD_CLOEXEC, F_GETFD, F_SETFD, F_GETFL, F_SETFL, F_GETLK,
                              F_SETLK, F_SETLKW, F_OFD_SETLK, F_OFD_SETLKW, F_GETPIPE_SZ})
      Add(SCMP_ACT_ALLOW, "fcntl", {Is(1, command)});
    for (const int request : {TCGETS, TIOCGWINSZ, FIONREAD, FIONBIO, FIOCLEX, FIONCLEX})
      Add(SCMP_ACT_ALLOW, "ioctl", {Is(1, request)});
  }

  // The tracer refuses each call that it does not know.
  std::unique_ptr<void, decltype(&seccomp_release)> filter_{seccomp_init(SCMP_ACT_TRACE(0)),
                                                            seccomp_release};
  bool failed_ = false;
};

}  // namespace

const absl::StatusOr<std::vector<sock_filter>>& CallFilter(Watch watch) {
  static const absl::NoDestructor filters(
      Mapped(std::array{Watch::kNothing, Watch::kFiles, Watch::kLookups},
             [](Watch it) { return Builder().Build(it); }));
  return (*filters)[static_cast<size_t>(watch)];
}

namespace {

// The threads of a step. The tracer registers them, and the tracer or the meter may kill them.
class ThreadSet {
 public:
  void Add(pid_t id) {
    const std::scoped_lock lock(mutex_);
    ids_.insert(id);
    if (ids_.size() > kMostThreads && !ended_)
      KillAll(absl::StrCat("starts over ", kMostThreads, " processes and threads"));
    if (ended_) kill(id, SIGKILL);
  }

  void Remove(pid_t id) {
    const std::scoped_lock lock(mutex_);
    ids_.erase(id);
  }

  // Kills all threads. Only the first call's reason is kept, as later ones are its effects.
  void End(std::string trouble) {
    const std::scoped_lock lock(mutex_);
    if (!ended_) KillAll(std::move(trouble));
  }

  int64_t MemoryBytes() {
    const std::scoped_lock lock(mutex_);
    int64_t pages = 0;
    for (const pid_t id : ids_) {
      const bool leads_its_process = syscall(SYS_tgkill, id, id, 0) == 0;
      int64_t mapped = 0;
      int64_t resident = 0;
      if (leads_its_process)
        std::ifstream(absl::StrCat("/proc/", id, "/statm")) >> mapped >> resident;
      pages += resident;
    }
    return pages * getpagesize();
  }

  // Call this only after the tracer has finished.
  const std::string& trouble() const { return trouble_; }

  std::atomic<bool> command_ended = false;

 private:
  void KillAll(std::string trouble) {
    ended_ = true;
    trouble_ = std::move(trouble);
    for (const pid_t id : ids_) kill(id, SIGKILL);
  }

  std::mutex mutex_;
  absl::flat_hash_set<pid_t> ids_;
  bool ended_ = false;
  std::string trouble_;
};

// Returns the problem that a process's exit status shows, even if its parent ignores it, or "".
std::string TroubleOf(int status, bool is_command) {
  const int code = WIFEXITED(status) ? WEXITSTATUS(status) : 0;
  const int signal = WIFSIGNALED(status) ? WTERMSIG(status) : 0;

  if (signal == SIGXFSZ) return "writes too large a file";
  if (Contains(std::array{SIGSEGV, SIGBUS, SIGILL, SIGABRT, SIGSYS}, signal))
    return "runs a program that crashes";
  if (!is_command || status == 0) return "";
  return signal != 0 ? "is killed" : absl::StrCat("fails with exit code ", code);
}

class Tracer {
 public:
  Tracer(const FileAccess& file_access, Observer& observer, ThreadSet& threads)
      : file_access_(file_access), observer_(observer), threads_(threads) {}

  // This must run on the thread that spawned the command, which must have no other children.
  void Follow(pid_t command, const Descriptor& log) {
    log_ = TargetOf(log.Link());
    command_ = command;
    int status = 0;
    for (pid_t id = 0; id >= 0 || errno == EINTR;) {
      if (id > 0) WIFSTOPPED(status) ? Stopped(id, status) : Ended(id, status);
      id = waitpid(-1, &status, __WALL | __WNOTHREAD);
    }
  }

 private:
  void Note(std::string trouble) {
    if (!trouble.empty()) threads_.End(std::move(trouble));
  }

  void Ended(pid_t id, int status) {
    threads_.Remove(id);
    Note(TroubleOf(status, id == command_));
    const auto process = processes_.extract(id);
    if (process && WIFEXITED(status) && WEXITSTATUS(status) != 0)
      Note(observer_.Fails(process.mapped(), WEXITSTATUS(status)));
    if (id == command_) threads_.command_ended = true;
  }

  void Stopped(pid_t id, int status) {
    constexpr intptr_t kOptions = PTRACE_O_EXITKILL | PTRACE_O_TRACESECCOMP | PTRACE_O_TRACEEXEC |
                                  PTRACE_O_TRACECLONE | PTRACE_O_TRACEFORK | PTRACE_O_TRACEVFORK;
    threads_.Add(id);
    if (!std::exchange(attached_, true) && ptrace(PTRACE_SETOPTIONS, id, nullptr, kOptions) != 0)
      Note("cannot be traced");
    const int event = status >> 16;
    const auto [entry, is_new] = processes_.try_emplace(id);
    Process& process = entry->second;
    if (is_new) process.program = ProgramOf(id);
    if (event == PTRACE_EVENT_SECCOMP) Note(Guard(id, process, file_access_, observer_));
    if (event == PTRACE_EVENT_EXEC) {
      const Process caller = std::exchange(process, Describe(id));
      Note(observer_.Starts(caller, process));
    }
    // A thread that runs a new program takes over the id of its process.
    if (uint64_t former = 0; event == PTRACE_EVENT_EXEC &&
                             ptrace(PTRACE_GETEVENTMSG, id, nullptr, &former) == 0 &&
                             std::cmp_not_equal(former, id))
      threads_.Remove(static_cast<pid_t>(former));
    // Each new thread starts with a SIGSTOP, which is not the step's own.
    const intptr_t signal = event != 0 || WSTOPSIG(status) == SIGSTOP ? 0 : WSTOPSIG(status);
    ptrace(PTRACE_CONT, id, nullptr, signal);
  }

  static std::string ProgramOf(pid_t id) {
    return BaseName(TargetOf(absl::StrCat("/proc/", id, "/exe")));
  }

  Process Describe(pid_t id) const {
    Process process{ProgramOf(id), {}, TargetOf(absl::StrCat("/proc/", id, "/fd/1")) == log_};
    std::ifstream words(absl::StrCat("/proc/", id, "/cmdline"));
    for (std::string word; std::getline(words, word, '\0');) process.arguments.push_back(word);
    return process;
  }

  const FileAccess& file_access_;
  Observer& observer_;
  ThreadSet& threads_;
  absl::flat_hash_map<pid_t, Process> processes_;
  std::string log_;
  pid_t command_ = 0;
  bool attached_ = false;
};

// Kills a step that exceeds a limit on time, output, memory or disk space.
class Meter {
 public:
  Meter(std::string folder, absl::Duration timeout, ThreadSet& threads)
      : folder_(std::move(folder)), timeout_(timeout), threads_(threads), free_(FreeSpace()) {}

  void Measure(size_t printed) {
    constexpr absl::Duration kForStragglers = absl::Seconds(1);
    const absl::Time now = absl::Now();
    if (!threads_.command_ended) last_seen_running_ = now;
    if (now - last_seen_running_ > kForStragglers) threads_.End("");
    if (last_seen_running_ - start_ > timeout_)
      threads_.End(
          absl::StrCat("takes over ", absl::ToInt64Seconds(timeout_), " s (--step-timeout)"));
    if (printed > kMostPrintedBytes)
      threads_.End(absl::StrCat("prints over ", kMostPrintedBytes >> 20, " MiB"));
    if (now - last_count_ < absl::Milliseconds(kPeriodMilliseconds)) return;
    last_count_ = now;
    if (threads_.MemoryBytes() > kMostMemoryBytes)
      threads_.End(absl::StrCat("uses over ", kMostMemoryBytes >> 30, " GiB of memory"));
    // Free space also counts files that are deleted but open.
    const auto [bytes, files] = FreeSpace();
    if (free_.first - bytes > kMostDiskBytes || free_.second - files > kMostNewFiles)
      threads_.End("writes too much to the disk");
  }

  static constexpr int kPeriodMilliseconds = 20;

 private:
  std::pair<int64_t, int64_t> FreeSpace() const {
    struct statvfs disk{};
    statvfs(folder_.c_str(), &disk);
    return {disk.f_bfree * disk.f_frsize, disk.f_ffree};
  }

  std::string folder_;
  absl::Duration timeout_;
  ThreadSet& threads_;
  std::pair<int64_t, int64_t> free_;
  absl::Time start_ = absl::Now();
  absl::Time last_seen_running_ = start_;
  absl::Time last_count_ = start_;
};

}  // namespace

absl::StatusOr<ExitStatus> RunConfined(const Command& command, const FileAccess& file_access,
                                       absl::Duration timeout, Observer& observer) {
  std::array<int, 2> ends{};
  if (pipe2(ends.data(), O_CLOEXEC) != 0) return absl::ErrnoToStatus(errno, "cannot make a pipe");
  const Descriptor output(ends[0]);
  ThreadSet threads;
  Meter meter(file_access.owned.front(), timeout, threads);

  // The tracer holds the pipe open, so the end of the pipe means that every process has ended.
  absl::Status started;
  std::thread tracer([&, input = Descriptor(ends[1])] {
    const absl::StatusOr<pid_t> child = SpawnConfined(command, file_access, input);
    started = child.status();
    if (child.ok()) Tracer(file_access, observer, threads).Follow(*child, input);
  });

  ExitStatus exit_status;
  std::array<char, 1 << 16> buffer{};
  for (bool open = true; open; meter.Measure(exit_status.printed.size())) {
    pollfd stream{output.get(), POLLIN};
    if (poll(&stream, 1, Meter::kPeriodMilliseconds) <= 0) continue;
    const ssize_t count = read(output.get(), buffer.data(), buffer.size());
    if (count > 0) exit_status.printed.append(buffer.data(), count);
    open = count != 0;
  }
  tracer.join();
  RETURN_IF_ERROR(started);
  exit_status.trouble = threads.trouble();
  return exit_status;
}

}  // namespace muster::sandbox

#include "lib/sandbox/spawn.h"

#include <fcntl.h>
#include <linux/capability.h>
#include <linux/seccomp.h>
#include <sys/prctl.h>
#include <sys/ptrace.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <csignal>
#include <cstdint>
#include <string_view>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "lib/base/status_macros.h"
#include "lib/host/process.h"
#include "lib/sandbox/confine.h"
#include "lib/sandbox/descriptor.h"
#include "lib/sandbox/file_access.h"

namespace muster::sandbox {

namespace {

// Between fork and exec, in a process with threads, nothing may allocate or lock.

void Require(bool done, std::string_view otherwise) {
  constexpr int kFailed = 125;
  if (done) return;
  [[maybe_unused]] const ssize_t written = write(STDERR_FILENO, otherwise.data(), otherwise.size());
  _exit(kFailed);
}

bool Limit(int resource, rlim_t most) {
  rlimit limit{};
  getrlimit(resource, &limit);
  limit.rlim_cur = limit.rlim_max = std::min(limit.rlim_max, most);
  return setrlimit(resource, &limit) == 0;
}

// Drops all capabilities, so that even root has no special rights.
bool DropCapabilities() {
  __user_cap_header_struct header{_LINUX_CAPABILITY_VERSION_3};
  std::array<__user_cap_data_struct, _LINUX_CAPABILITY_U32S_3> none{};
  return prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) == 0 &&
         syscall(SYS_capset, &header, none.data()) == 0;
}

bool KeepOnlyStreams(int output) {
  constexpr int kCloseRange = 436;  // Newer than the toolchain's headers.
  constexpr int kOnExec = 1 << 2;
  return dup2(output, STDOUT_FILENO) >= 0 && dup2(output, STDERR_FILENO) >= 0 &&
         dup2(open("/dev/null", O_RDONLY), STDIN_FILENO) >= 0 &&
         syscall(kCloseRange, STDERR_FILENO + 1, ~0U, kOnExec) == 0;
}

void AwaitTracer(pid_t parent) {
  Require(prctl(PR_SET_PDEATHSIG, SIGKILL) == 0 && getppid() == parent && setsid() >= 0,
          "cannot start a session");
  for (int number = 1; number < NSIG; ++number) std::signal(number, SIG_DFL);
  Require(ptrace(PTRACE_TRACEME, 0, nullptr, nullptr) == 0 && kill(getpid(), SIGSTOP) == 0,
          "this system forbids ptrace");
}

void Restrict(const Descriptor& ruleset, const sock_fprog& filter) {
  constexpr rlim_t kMostOpenFiles = 1024;
  // The meter enforces the memory limit. This one only stops growth between two measurements.
  Require(Limit(RLIMIT_DATA, 2 * kMostMemoryBytes) && Limit(RLIMIT_FSIZE, kMostDiskBytes) &&
              Limit(RLIMIT_CORE, 0) && Limit(RLIMIT_NOFILE, kMostOpenFiles),
          "cannot set limits");
  Require(DropCapabilities(), "cannot drop privileges");
  Require(Enforce(ruleset), "the kernel refuses Landlock's rules");
  Require(prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &filter) == 0,
          "the kernel refuses the seccomp filter");
}

}  // namespace

absl::StatusOr<pid_t> SpawnConfined(Command command, const FileAccess& file_access,
                                    const Descriptor& output) {
  ASSIGN_OR_RETURN(std::vector<sock_filter> program, CallFilter(command.watch));
  const sock_fprog filter{static_cast<uint16_t>(program.size()), program.data()};
  const std::vector<char*> arguments = NullTerminated(command.arguments);
  const std::vector<char*> environment = NullTerminated(command.environment);
  const pid_t parent = getpid();

  const pid_t child = fork();
  if (child < 0) return absl::ErrnoToStatus(errno, "cannot start a process");
  if (child > 0) return child;
  Require(KeepOnlyStreams(output.get()), "cannot close files");
  AwaitTracer(parent);
  Restrict(file_access.ruleset, filter);
  Require(chdir(command.folder.c_str()) == 0, "its working-directory does not exist");
  execve(arguments[0], arguments.data(), environment.data());
  Require(false, "cannot start its shell");
  return child;
}

}  // namespace muster::sandbox

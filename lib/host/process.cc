#include "lib/host/process.h"

#include <malloc.h>
#include <unistd.h>

#include <cerrno>
#include <csignal>
#include <cstdint>
#include <cstdlib>
#include <filesystem>
#include <optional>
#include <string>
#include <system_error>
#include <vector>

#include "absl/status/status.h"
#include "absl/time/civil_time.h"
#include "absl/time/clock.h"
#include "absl/time/time.h"
#include "lib/host/subprocess.h"

namespace muster {

std::optional<std::string> Environment(const char* name) {
  const char* value = std::getenv(name);
  if (value == nullptr || *value == '\0') return std::nullopt;
  return value;
}

absl::CivilDay Today() { return absl::ToCivilDay(absl::Now(), absl::UTCTimeZone()); }
int64_t UnixSeconds() { return absl::ToUnixSeconds(absl::Now()); }
void SleepSeconds(int64_t seconds) { absl::SleepFor(absl::Seconds(seconds)); }

bool IsTerminal(int descriptor) { return isatty(descriptor) == 1; }

absl::Status PrepareProcess() {
  // A closed pipe or a file size limit then fails a write, which is reported like any other.
  std::signal(SIGPIPE, SIG_IGN);
  std::signal(SIGXFSZ, SIG_IGN);
  // By default the heap grows by a system call for every 128 KB, and a thread's for every page.
  mallopt(M_TOP_PAD, 4 << 20);
  // `bazel run` starts a program in its runfiles, not where the user stands.
  const std::optional<std::string> folder = Environment("BUILD_WORKING_DIRECTORY");
  if (folder && chdir(folder->c_str()) != 0)
    return absl::ErrnoToStatus(errno, "cannot enter " + *folder);
  return absl::OkStatus();
}

std::string OwnProgram() {
  std::error_code ignored;
  return std::filesystem::read_symlink("/proc/self/exe", ignored);
}

absl::Status ReplaceProcess(std::vector<std::string> arguments) {
  execv(arguments[0].c_str(), NullTerminated(arguments).data());
  return absl::ErrnoToStatus(errno, "cannot start " + arguments[0]);
}

}  // namespace muster

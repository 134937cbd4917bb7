#include "lib/host/process.h"

#include <fcntl.h>
#include <malloc.h>
#include <poll.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <csignal>
#include <cstddef>
#include <cstdint>
#include <cstdlib>
#include <filesystem>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <system_error>
#include <utility>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/time/civil_time.h"
#include "absl/time/clock.h"
#include "absl/time/time.h"
#include "lib/base/containers.h"
#include "lib/base/status_macros.h"
#include "lib/host/file_io.h"

namespace muster {

std::optional<std::string> Environment(const char* name) {
  const char* value = std::getenv(name);
  if (value == nullptr || *value == '\0') return std::nullopt;
  return value;
}

absl::CivilDay Today() { return absl::ToCivilDay(absl::Now(), absl::UTCTimeZone()); }
int64_t UnixSeconds() { return absl::ToUnixSeconds(absl::Now()); }
void SleepSeconds(int64_t seconds) { absl::SleepFor(absl::Seconds(seconds)); }

bool HasInput(int descriptor, int milliseconds) {
  pollfd waiting{descriptor, POLLIN, 0};
  return poll(&waiting, 1, milliseconds) > 0;
}

bool ReadSome(int descriptor, std::string& bytes) {
  std::array<char, 65536> buffer{};
  ssize_t count = -1;
  do {
    count = read(descriptor, buffer.data(), buffer.size());
  } while (count < 0 && errno == EINTR);
  if (count > 0) bytes.append(buffer.data(), count);
  return count > 0;
}

bool IsTerminal(int descriptor) { return isatty(descriptor) == 1; }

absl::Status PrepareProcess() {
  // A closed pipe or a file size limit then fails a write, which is reported like any other.
  std::signal(SIGPIPE, SIG_IGN);
  std::signal(SIGXFSZ, SIG_IGN);
  // By default the heap grows by a system call for every 128 KB, and a thread's for every page.
  mallopt(M_TOP_PAD, 4 << 20);
  // `bazel run` starts a program in its runfiles, not in the user's working directory.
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

namespace {

void Close(int& descriptor) {
  if (descriptor >= 0) close(std::exchange(descriptor, -1));
}

std::string_view NameOf(std::string_view variable) {
  return variable.substr(0, variable.find('='));
}

void InheritEnvironment(std::vector<std::string>& variables) {
  for (char* const* entry = environ; *entry != nullptr; ++entry) {
    const std::string_view inherited = *entry;
    if (!Contains(variables, NameOf(inherited), NameOf)) variables.emplace_back(inherited);
  }
  std::erase_if(variables, [](const std::string& it) { return NameOf(it) == it; });
}

void ReadOrClose(int& descriptor, std::string& into) {
  if (!ReadSome(descriptor, into)) Close(descriptor);
}

}  // namespace

std::vector<char*> NullTerminated(std::vector<std::string>& strings) {
  std::vector<char*> pointers(strings.size() + 1);
  std::ranges::transform(strings, pointers.begin(), [](std::string& text) { return text.data(); });
  return pointers;
}

absl::StatusOr<std::unique_ptr<Subprocess>> Subprocess::Start(std::vector<std::string> arguments,
                                                              std::vector<std::string> variables,
                                                              Session session) {
  if (std::ranges::any_of(arguments,
                          [](const std::string& it) { return absl::StrContains(it, '\0'); }))
    return absl::InvalidArgumentError("an argument holds a zero byte");
  std::unique_ptr<Subprocess> child(new Subprocess);
  const std::array ours = {&child->in_, &child->out_, &child->err_};
  std::array theirs = {-1, -1, -1};
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  int error = 0;
  for (const int stream : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO}) {
    std::array ends = {-1, -1};
    if (pipe2(ends.data(), O_CLOEXEC) != 0) error = errno;
    if (stream == STDIN_FILENO) std::swap(ends[0], ends[1]);
    *ours[stream] = ends[0];
    theirs[stream] = ends[1];
    posix_spawn_file_actions_adddup2(&actions, theirs[stream], stream);
  }
  InheritEnvironment(variables);
  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  if (session == Session::kOwn) posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSID);
  pid_t pid = -1;
  if (error == 0) {
    error = posix_spawnp(&pid, arguments[0].c_str(), &actions, &attributes,
                         NullTerminated(arguments).data(), NullTerminated(variables).data());
  }
  posix_spawnattr_destroy(&attributes);
  posix_spawn_file_actions_destroy(&actions);
  std::ranges::for_each(theirs, Close);
  if (error != 0) return absl::ErrnoToStatus(error, absl::StrCat("cannot run ", arguments[0]));
  child->pid_ = pid;
  return child;
}

absl::StatusOr<Subprocess::Result> Subprocess::Run(std::vector<std::string> arguments,
                                                   std::vector<std::string> variables) {
  ASSIGN_OR_RETURN(const auto child, Start(std::move(arguments), std::move(variables)));
  return child->Finish();
}

Subprocess::~Subprocess() {
  Close(out_);
  Close(err_);
  Finish();
}

absl::Status Subprocess::Write(std::string_view bytes) const { return WriteAll(in_, bytes); }

absl::StatusOr<std::string> Subprocess::ReadLine() {
  while (unread_.out.find('\n') == std::string::npos) {
    if (!Fill()) return absl::UnavailableError(unread_.err);
  }
  ASSIGN_OR_RETURN(std::string line, Read(unread_.out.find('\n') + 1));
  line.pop_back();
  return line;
}

absl::StatusOr<std::string> Subprocess::Read(size_t count) {
  while (unread_.out.size() < count) {
    if (!Fill()) return absl::UnavailableError(unread_.err);
  }
  std::string bytes = unread_.out.substr(0, count);
  unread_.out.erase(0, count);
  return bytes;
}

Subprocess::Result Subprocess::Finish() {
  Close(in_);
  while (Fill()) {
  }
  int status = 0;
  while (pid_ > 0 && waitpid(pid_, &status, 0) < 0 && errno == EINTR) {
  }
  pid_ = -1;
  unread_.exit_code = WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
  return std::exchange(unread_, {});
}

bool Subprocess::Fill() {
  if (out_ < 0 && err_ < 0) return false;
  std::array<pollfd, 2> streams = {{{out_, POLLIN, 0}, {err_, POLLIN, 0}}};
  if (poll(streams.data(), streams.size(), -1) < 0) return errno == EINTR;
  if (streams[0].revents != 0) ReadOrClose(out_, unread_.out);
  if (streams[1].revents != 0) ReadOrClose(err_, unread_.err);
  return true;
}

}  // namespace muster

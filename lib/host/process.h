// This process's environment, clock, signals and standard streams, and child processes.

#ifndef MUSTER_LIB_HOST_PROCESS_H_
#define MUSTER_LIB_HOST_PROCESS_H_

#include <sys/types.h>

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "absl/time/civil_time.h"

namespace muster {

// Returns an environment variable, or nullopt if it is unset or empty.
std::optional<std::string> Environment(const char* name);

// Returns the date in UTC.
absl::CivilDay Today();
int64_t UnixSeconds();
void SleepSeconds(int64_t seconds);

// The descriptors of the standard streams.
inline constexpr int kStdin = 0;
inline constexpr int kStdout = 1;
inline constexpr int kStderr = 2;

bool IsTerminal(int descriptor);

// Returns whether a read would not block, now or within some milliseconds.
bool HasInput(int descriptor, int milliseconds);
// Waits for input, and appends what there is. Returns false at its end.
bool ReadSome(int descriptor, std::string& bytes);

// Sets up signals, the heap and the working folder, at the start of a tool.
absl::Status PrepareProcess();

// Returns the path of this program, by the name of the hard link that it was started under.
std::string OwnProgram();

// Runs a program in place of this one. Returns only if that fails.
absl::Status ReplaceProcess(std::vector<std::string> arguments);

// Returns pointers into `strings`, as exec takes them.
std::vector<char*> NullTerminated(std::vector<std::string>& strings);

// A child process, started without a shell, with pipes to its three standard streams.
class Subprocess {
 public:
  struct Result {
    int exit_code = 0;  // 128 and more for a signal.
    std::string out;
    std::string err;
  };

  // A child with its own session outlives a signal to Muster's process group.
  enum class Session { kShared, kOwn };

  // Looks for `arguments[0]` on PATH. `variables` are NAME=VALUE, on top of our own environment. A
  // bare NAME is left out of it.
  static absl::StatusOr<std::unique_ptr<Subprocess>> Start(std::vector<std::string> arguments,
                                                           std::vector<std::string> variables = {},
                                                           Session session = Session::kShared);

  // Runs a program with empty input, to its end.
  static absl::StatusOr<Result> Run(std::vector<std::string> arguments,
                                    std::vector<std::string> variables = {});

  Subprocess(const Subprocess&) = delete;
  Subprocess& operator=(const Subprocess&) = delete;
  ~Subprocess();

  absl::Status Write(std::string_view bytes) const;

  // These fail with what the child wrote to stderr if its output ends too soon.
  absl::StatusOr<std::string> ReadLine();  // Without the line break.
  absl::StatusOr<std::string> Read(size_t count);

  // Closes the child's input, waits for its end and returns what was not yet read.
  Result Finish();

 private:
  Subprocess() = default;

  // Waits for more on stdout or stderr. Returns false once both have ended.
  bool Fill();

  pid_t pid_ = -1;
  int in_ = -1;
  int out_ = -1;
  int err_ = -1;
  Result unread_;
};

}  // namespace muster

#endif  // MUSTER_LIB_HOST_PROCESS_H_

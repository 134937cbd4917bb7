#ifndef MUSTER_LIB_HOST_SUBPROCESS_H_
#define MUSTER_LIB_HOST_SUBPROCESS_H_

#include <sys/types.h>

#include <cstddef>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"

namespace muster {

// Pointers into `strings`, as exec takes them.
std::vector<char*> NullTerminated(std::vector<std::string>& strings);

// A child process, started without a shell, with pipes to its three standard streams.
class Subprocess {
 public:
  struct Result {
    int exit_code = 0;  // 128 and more for a signal.
    std::string out;
    std::string err;
  };

  // One with a session of its own outlives a signal to Muster's process group.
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

  // Waits for more of either output. False once both have ended.
  bool Fill();

  pid_t pid_ = -1;
  int in_ = -1;
  int out_ = -1;
  int err_ = -1;
  Result unread_;
};

}  // namespace muster

#endif  // MUSTER_LIB_HOST_SUBPROCESS_H_

#ifndef MUSTER_LIB_CLI_COMMAND_H_
#define MUSTER_LIB_CLI_COMMAND_H_

#include <deque>
#include <string>
#include <utility>

#include "absl/status/statusor.h"
#include "lib/cli/console.h"
#include "lib/cli/flags.h"

namespace muster::cli {

// The exit codes.
enum class Outcome {
  kFine = 0,
  kProblems = 1,  // The input has problems.
  kFailed = 2,    // The tool could not do its job.
};

// One of Muster's tools.
class Command {
 public:
  virtual ~Command() = default;

  virtual std::string name() const = 0;
  virtual std::string summary() const = 0;
  virtual void Declare(Flags& flags) = 0;

  // An error is printed, and counts as kFailed.
  virtual absl::StatusOr<Outcome> Run(Console& console) = 0;
};

// For large results. Taking one apart costs a fifth of the time that making it did, just before the
// process ends anyway.
template <typename Result>
Result& KeepUntilExit(Result result) {
  static auto* const kKept = new std::deque<Result>();
  return kKept->emplace_back(std::move(result));
}

// Parses the command line, runs the command and returns the exit code.
int Main(Command& command, int argc, const char* const* argv);

}  // namespace muster::cli

#endif  // MUSTER_LIB_CLI_COMMAND_H_

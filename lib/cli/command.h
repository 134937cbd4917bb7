#ifndef MUSTER_LIB_CLI_COMMAND_H_
#define MUSTER_LIB_CLI_COMMAND_H_

#include <string>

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

// Parses the command line, runs the command and returns the exit code.
int Main(Command& command, int argc, const char* const* argv);

}  // namespace muster::cli

#endif  // MUSTER_LIB_CLI_COMMAND_H_

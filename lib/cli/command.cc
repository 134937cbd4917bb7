#include "lib/cli/command.h"

#include <malloc.h>
#include <unistd.h>

#include <cerrno>
#include <csignal>
#include <cstddef>
#include <new>
#include <optional>
#include <span>
#include <string>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "absl/strings/str_cat.h"
#include "lib/base/status_macros.h"
#include "lib/cli/console.h"
#include "lib/cli/flags.h"

namespace muster::cli {
namespace {

absl::StatusOr<Outcome> ParseAndRun(Command& command, std::span<const char* const> arguments,
                                    Console& console) {
  RETURN_IF_ERROR(EnterUsersFolder());
  Flags flags("muster-" + command.name(), command.summary());
  command.Declare(flags);
  ASSIGN_OR_RETURN(const std::optional<std::string> help, flags.Parse(arguments));
  if (!help) return command.Run(console);
  console.Print(*help);
  return Outcome::kFine;
}

}  // namespace

absl::Status EnterUsersFolder() {
  const std::optional<std::string> folder = Environment("BUILD_WORKING_DIRECTORY");
  if (folder && chdir(folder->c_str()) != 0)
    return absl::ErrnoToStatus(errno, "cannot enter " + *folder);
  return absl::OkStatus();
}

int Main(Command& command, int argc, const char* const* argv) {
  // A closed pipe or a file size limit then fails a write, which is reported like any other.
  std::signal(SIGPIPE, SIG_IGN);
  std::signal(SIGXFSZ, SIG_IGN);
  // By default the heap grows by a system call for every 128 KB, and a thread's for every page.
  mallopt(M_TOP_PAD, 4 << 20);
  Console console("muster-" + command.name());
  absl::StatusOr<Outcome> outcome;
  try {
    outcome = ParseAndRun(command, {argv, static_cast<size_t>(argc)}, console);
  } catch (const std::bad_alloc&) {
    outcome = absl::ResourceExhaustedError("out of memory");
  }
  if (!outcome.ok()) console.Say(absl::StrCat("error: ", outcome.status().message()));
  if (!console.status().ok()) {
    console.Say(absl::StrCat("error: cannot write to stdout: ", console.status().message()));
    return static_cast<int>(Outcome::kFailed);
  }
  return static_cast<int>(outcome.value_or(Outcome::kFailed));
}

}  // namespace muster::cli

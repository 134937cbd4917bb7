#include "lib/cli/command.h"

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
#include "lib/host/process.h"

namespace muster::cli {
namespace {

absl::StatusOr<Outcome> ParseAndRun(Command& command, std::span<const char* const> arguments,
                                    Console& console) {
  RETURN_IF_ERROR(PrepareProcess());
  Flags flags("muster-" + command.name(), command.summary());
  command.Declare(flags);
  ASSIGN_OR_RETURN(const std::optional<std::string> help, flags.Parse(arguments));
  if (!help) return command.Run(console);
  console.Print(*help);
  return Outcome::kFine;
}

}  // namespace

int Main(Command& command, int argc, const char* const* argv) {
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

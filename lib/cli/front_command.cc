#include "lib/cli/front_command.h"

#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/status/status.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "lib/base/containers.h"
#include "lib/base/path.h"
#include "lib/base/status_macros.h"
#include "lib/base/version.h"
#include "lib/base/wording.h"
#include "lib/cli/command.h"
#include "lib/host/file_io.h"
#include "lib/host/process.h"
#include "lib/render/document.h"

namespace muster::cli {
namespace {

std::string Help() {
  return absl::StrCat(
      "Muster tells which jobs of GitHub Actions will run, before anything is merged.\n\n"
      "Usage: muster [TOOL [FLAG...]]\nWith no tool, it gives a first answer about the "
      "repository.\n\n",
      JoinMapped(
          kTools, "",
          [](const Tool& it) { return absl::StrFormat("  %-13s%s\n", it.name, it.answers); }),
      "  completions  A script for bash, zsh or fish\n\n"
      "Examples:\n  muster diff main\n  muster help jobs\n  source <(muster completions bash)\n");
}

// Returns only if it fails.
absl::Status Become(std::vector<std::string> words) {
  if (FindByName(kTools, words[0]) == nullptr) {
    std::vector<std::string> known = NamesOf(kTools);
    known.insert(known.end(), {"completions", "help"});
    return absl::InvalidArgumentError(UnknownName("tool", words[0], known));
  }
  words[0] = ProgramOf(words[0]);
  return ReplaceProcess(std::move(words));
}

absl::Status Run(const std::vector<std::string>& words, Console& console) {
  if (words.empty()) {
    RETURN_IF_ERROR(PrepareProcess());
    ASSIGN_OR_RETURN(const render::Document overview, Overview());
    if (overview.empty()) {
      console.Print("There are no workflows here.\n\n" + Help());
    } else {
      console.Print(overview, std::nullopt);
    }
  } else if (words[0] == "completions") {
    if (words.size() != 2) return absl::InvalidArgumentError("completions takes bash, zsh or fish");
    ASSIGN_OR_RETURN(const std::string script, CompletionScript(words[1]));
    console.Print(script);
  } else if (HasWord("help --help -h", words[0])) {
    if (words.size() > 1 && !HasWord("completions help", words[1]))
      return Become({words[1], "--help"});
    console.Print(Help());
  } else if (words[0] == "--version") {
    console.Print(absl::StrCat("muster ", kVersion, "\n"));
  } else {
    return Become(words);
  }
  return console.status();
}

}  // namespace

std::string ProgramOf(std::string_view tool) {
  const std::string installed = ResolveBeside(OwnProgram(), absl::StrCat("muster-", tool));
  // Bazel's outputs have no prefix.
  const std::string built = ResolveBeside(OwnProgram(), std::string(tool));
  return !Exists(installed) && Exists(built) ? built : installed;
}

int FrontMain(std::span<const std::unique_ptr<Command>> own, int argc, const char* const* argv) {
  const std::string program = OwnProgram();
  for (const std::unique_ptr<Command>& command : own) {
    if (program.ends_with(command->name())) return Main(*command, argc, argv);
  }
  for (const std::unique_ptr<Command>& command : own) {
    if (argc > 1 && argv[1] == command->name()) return Main(*command, argc - 1, argv + 1);
  }
  Console console("muster");
  const absl::Status status = Run({argv + 1, argv + argc}, console);
  if (!status.ok()) console.Say(absl::StrCat("error: ", status.message()));
  return static_cast<int>(status.ok() ? Outcome::kFine : Outcome::kFailed);
}

}  // namespace muster::cli

// `muster`, which starts the tool that its first argument names.

#ifndef MUSTER_LIB_CLI_FRONT_COMMAND_H_
#define MUSTER_LIB_CLI_FRONT_COMMAND_H_

#include <array>
#include <memory>
#include <span>
#include <string>
#include <string_view>

#include "absl/status/statusor.h"
#include "lib/cli/command.h"
#include "lib/render/document.h"

namespace muster::cli {

struct Tool {
  std::string_view name;
  std::string_view answers;
};

inline constexpr std::array<Tool, 7> kTools = {{
    {"jobs", "Which jobs run, and why not this one"},
    {"diff", "What a change does to them"},
    {"validate", "What is wrong with them"},
    {"cost", "What could be saved, and what people wait for"},
    {"history", "Keeps the records that cost reads"},
    {"gather", "A matrix from the catalog"},
    {"shard", "An even split of a test suite"},
}};

// The program of a tool. It is beside this one, so that both are of one release.
std::string ProgramOf(std::string_view tool);

// A script for bash, zsh or fish, made from the flags that the tools list.
absl::StatusOr<std::string> CompletionScript(std::string_view shell);

// A first answer about the repository around us, in one screen. Empty if it has no workflows.
absl::StatusOr<render::Document> Overview();

// Runs as the one of its `own` tools that the program's name ends in, and else as `muster`, which
// runs those without starting another program. Returns the exit code.
int FrontMain(std::span<const std::unique_ptr<Command>> own, int argc, const char* const* argv);

}  // namespace muster::cli

#endif  // MUSTER_LIB_CLI_FRONT_COMMAND_H_

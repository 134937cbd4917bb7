// The `muster` program, which starts the tool that its first argument names, or prints an overview.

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

inline constexpr std::array<Tool, 9> kTools = {{
    {"jobs", "Which jobs run, and why not this one"},
    {"diff", "What a change does to them"},
    {"validate", "What is wrong with them"},
    {"edit", "Excludes a job or sets its timeout, and nothing else"},
    {"cost", "What could be saved, and what people wait for"},
    {"history", "Keeps the records that cost reads"},
    {"gather", "A matrix from the catalog"},
    {"shard", "An even split of a test suite"},
    {"lsp", "Findings and job counts in your editor"},
}};

// Returns the path of a tool's program. It is next to this one, so both are of the same release.
std::string ProgramOf(std::string_view tool);

// Returns a completion script for bash, zsh or fish, made from the flags that the tools list.
absl::StatusOr<std::string> CompletionScript(std::string_view shell);

// Returns a one-screen overview of the current repository, which is empty if it has no workflows.
absl::StatusOr<render::Document> Overview();

// Returns the exit code. `own` are the tools linked into this program. If the program's name or its
// first argument names one, that runs in this process. Otherwise the program acts as `muster`.
int FrontMain(std::span<const std::unique_ptr<Command>> own, int argc, const char* const* argv);

}  // namespace muster::cli

#endif  // MUSTER_LIB_CLI_FRONT_COMMAND_H_

#ifndef MUSTER_LIB_CLI_FRONT_TOOLS_H_
#define MUSTER_LIB_CLI_FRONT_TOOLS_H_

#include <array>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"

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

// What a tool prints. It fails with the tool's own message, unless that only found problems.
absl::StatusOr<std::string> OutputOf(std::string_view tool, std::vector<std::string> arguments);

}  // namespace muster::cli

#endif  // MUSTER_LIB_CLI_FRONT_TOOLS_H_

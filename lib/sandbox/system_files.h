// Finds the programs, libraries and settings of this machine that a sandboxed step may read.

#ifndef MUSTER_LIB_SANDBOX_SYSTEM_FILES_H_
#define MUSTER_LIB_SANDBOX_SYSTEM_FILES_H_

#include <map>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace muster::sandbox {

struct SystemFiles {
  std::vector<std::string> readable;  // Programs, libraries, and the settings that they need.
  std::vector<std::string> path;      // The folders of the user's PATH that are not private.

  // These programs go first on PATH: `python`, and those hidden by a link to a private file.
  std::map<std::string, std::string> substitutes;
};

// No path in the result is inside, or contains, the user's home or one of the `private_folders`.
SystemFiles FindSystemFiles(std::string_view user_path, std::vector<std::string> private_folders);

// Returns nullopt if no folder has a program of this name.
std::optional<std::string> FindProgram(std::span<const std::string> path, std::string_view name);

}  // namespace muster::sandbox

#endif  // MUSTER_LIB_SANDBOX_SYSTEM_FILES_H_

#ifndef MUSTER_LIB_SANDBOX_SYSTEM_FILES_H_
#define MUSTER_LIB_SANDBOX_SYSTEM_FILES_H_

#include <map>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace muster::sandbox {

// What a step gets of this machine.
struct SystemFiles {
  std::vector<std::string> readable;  // Programs, libraries, and the settings that they need.
  std::vector<std::string> path;      // The folders of the user's PATH that are among them.

  // Programs to put before those, by name: python, and what a link to a private file hides.
  std::map<std::string, std::string> substitutes;
};

// None of it lies in or holds the user's home, or one of the `private_folders`.
SystemFiles FindSystemFiles(std::string_view user_path, std::vector<std::string> private_folders);

// Nothing if no folder has a program of this name.
std::optional<std::string> FindProgram(std::span<const std::string> path, std::string_view name);

}  // namespace muster::sandbox

#endif  // MUSTER_LIB_SANDBOX_SYSTEM_FILES_H_

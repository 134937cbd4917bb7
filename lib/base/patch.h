// Files whose bytes change, and the patch that `git apply` takes for them.

#ifndef MUSTER_LIB_BASE_PATCH_H_
#define MUSTER_LIB_BASE_PATCH_H_

#include <optional>
#include <span>
#include <string>

namespace muster {

struct FileChange {
  std::string path;  // As messages show it.
  std::string before;
  std::string after;
  std::string path_on_disk;
  std::optional<std::string> path_from_root;  // Absent for a catalog outside the repository.
};

// Returns the change in UTF-8 with LF line ends, for people to read.
FileChange AsText(FileChange change);

std::string Patch(std::span<const FileChange> changes);

// Returns the lines that a change adds, without the indentation that they share.
std::string AddedLines(const FileChange& change);

}  // namespace muster

#endif  // MUSTER_LIB_BASE_PATCH_H_

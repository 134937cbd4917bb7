#ifndef MUSTER_LIB_BASE_FILE_TREE_H_
#define MUSTER_LIB_BASE_FILE_TREE_H_

#include <map>
#include <string>
#include <utility>
#include <vector>

#include "absl/status/statusor.h"

namespace muster {

// Read-only files by path: a folder, a git revision, or memory.
class FileTree {
 public:
  virtual ~FileTree() = default;

  // A missing file is NotFound, and one beyond kMaxSourceBytes is OutOfRange.
  virtual absl::StatusOr<std::string> Read(const std::string& path) const = 0;

  // The sorted names of the files directly in a folder. A missing folder has none.
  virtual absl::StatusOr<std::vector<std::string>> List(const std::string& folder) const = 0;

  // Equal for two paths that lead to the same file.
  virtual std::string Identity(const std::string& path) const { return path; }
};

// The files under a folder. Paths may also be absolute, or lead out of it.
class DirectoryTree final : public FileTree {
 public:
  explicit DirectoryTree(std::string root) : root_(std::move(root)) {}

  absl::StatusOr<std::string> Read(const std::string& path) const override;
  absl::StatusOr<std::vector<std::string>> List(const std::string& folder) const override;
  std::string Identity(const std::string& path) const override;

 private:
  std::string root_;
};

class MemoryTree final : public FileTree {
 public:
  using Files = std::map<std::string, std::string>;

  explicit MemoryTree(Files files) : files_(std::move(files)) {}

  absl::StatusOr<std::string> Read(const std::string& path) const override;
  absl::StatusOr<std::vector<std::string>> List(const std::string& folder) const override;

 private:
  Files files_;
};

// Where `relative` leads from the folder that holds `file`.
std::string ResolveBeside(const std::string& file, const std::string& relative);

std::string BaseName(const std::string& path);

}  // namespace muster

#endif  // MUSTER_LIB_BASE_FILE_TREE_H_

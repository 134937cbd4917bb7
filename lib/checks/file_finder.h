#ifndef MUSTER_LIB_CHECKS_FILE_FINDER_H_
#define MUSTER_LIB_CHECKS_FILE_FINDER_H_

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/functional/function_ref.h"
#include "lib/base/file_tree.h"
#include "lib/base/path_index.h"

namespace muster::checks {

// Looks for files that a pattern matches, and lists no folder twice.
class FileFinder {
 public:
  using Test = absl::FunctionRef<bool(const std::string&)>;

  explicit FileFinder(const FileTree& files) : files_(files) {}

  // False if it is sparse at the top, or holds nothing but .github and the like.
  bool HasSources();

  // Whether a file fits, or may: below a submodule, or in what cannot be listed. All that fit have
  // this `end`.
  bool MayMatch(std::string_view pattern, std::string_view end, Test fits);

  // The paths of the files and folders with this name, unless the tree cannot be listed.
  std::vector<std::string> PathsNamed(std::string_view name);

  // Null if it cannot be listed.
  const std::vector<FileTree::Entry>* List(const std::string& folder);

 private:
  bool Search(const std::string& folder, int levels, Test fits);

  // Every file of the tree. It is listed when that is first needed.
  struct Whole {
    bool complete = false;
    PathIndex files;
    absl::flat_hash_map<std::string, std::vector<std::string>> by_name;  // Folders too.
  };
  const Whole& ListWhole();

  const FileTree& files_;
  std::optional<Whole> whole_;
  std::map<std::string, std::optional<std::vector<FileTree::Entry>>> folders_;
  int64_t budget_ = 20'000'000;  // In entries. Beyond it, any pattern may match.
};

// The folders that a pattern starts with, before any wildcard.
std::string PlainFolderOf(std::string_view pattern);

}  // namespace muster::checks

#endif  // MUSTER_LIB_CHECKS_FILE_FINDER_H_

// Searches a repository's files for what a pattern matches, and for what it may have meant.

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
#include "lib/base/changes.h"
#include "lib/base/file_tree.h"

namespace muster::checks {

// Returns the folders that a pattern starts with, before any wildcard.
std::string PlainFolderOf(std::string_view pattern);

// Looks for files that a pattern matches, and lists no folder twice.
class FileFinder {
 public:
  using Test = absl::FunctionRef<bool(const std::string&)>;

  explicit FileFinder(const FileTree& files) : files_(files) {}

  // Returns false if the root cannot be listed, or contains only .github and other .git* entries.
  bool HasSources();

  // Returns whether a file passes `fits`, or may do so in a submodule or a folder that cannot be
  // listed. Every path that passes must end with `end`.
  bool MayMatch(std::string_view pattern, std::string_view end, Test fits);

  // These do the same for a pattern of a trigger, and for one of a JavaScript action.
  bool MayMatchInTrigger(const std::string& pattern);
  bool MayMatchInAction(const std::string& pattern);

  // Returns patterns that may have been meant by one that matches nothing, the likeliest first.
  std::vector<std::string> Remedies(const std::string& pattern);

 private:
  std::vector<std::string> WithOtherName(const std::string& pattern);

  // Returns the paths of the files and folders with this name, or none if the tree cannot be
  // listed.
  std::vector<std::string> PathsNamed(std::string_view name);

  // Returns null if the folder cannot be listed.
  const std::vector<FileTree::Entry>* List(const std::string& folder);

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
  int64_t budget_ = 20'000'000;  // Entries to search before assuming a match.
};

}  // namespace muster::checks

#endif  // MUSTER_LIB_CHECKS_FILE_FINDER_H_

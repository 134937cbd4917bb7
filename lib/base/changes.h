// The files that a pull request or a push changes, and what happens to each.

#ifndef MUSTER_LIB_BASE_CHANGES_H_
#define MUSTER_LIB_BASE_CHANGES_H_

#include <cstddef>
#include <map>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "absl/functional/function_ref.h"

namespace muster {

// A set of paths that can be searched by how they start or end, so that a pattern need not be tried
// on all of them.

class PathIndex {
 public:
  explicit PathIndex(std::vector<std::string> paths);

  // In git's order, which is by bytes.
  const std::vector<std::string>& paths() const { return paths_; }

  // Returns whether any path with this start and end passes `test`, which may see others too.
  bool AnyOf(std::string_view start, std::string_view end,
             absl::FunctionRef<bool(const std::string&)> test) const;

 private:
  std::vector<std::string> paths_;
  std::vector<size_t> by_end_;  // Positions in `paths_`, sorted as if each path were reversed.
};

// A renamed file counts under both of its paths.
enum class ChangeKind { kAdded, kDeleted, kModified, kRenamedFrom, kRenamedTo, kTypeChanged };

using ChangeKinds = std::map<std::string, ChangeKind>;

class Changes {
 public:
  explicit Changes(ChangeKinds kinds, bool may_hide_renames = false);

  const ChangeKinds& kinds() const { return kinds_; }
  const PathIndex& index() const { return index_; }
  const std::vector<std::string>& paths() const { return index_.paths(); }

  // Returns whether an added and a deleted file may really be one file that was renamed.
  bool may_hide_renames() const { return may_hide_renames_; }

 private:
  ChangeKinds kinds_;
  PathIndex index_;
  bool may_hide_renames_;
};

// Many scenarios share one list. Null means that the changed files are not known.
using SharedChanges = std::shared_ptr<const Changes>;

// Returns changes in which each of these files is modified.
SharedChanges ModifiedFiles(std::span<const std::string> paths);

// Returns what happened to each path of a `git diff --name-status` entry, such as "A" or "R100".
// The source of a copy is nullopt. The result is empty if `status` is not valid.
std::vector<std::optional<ChangeKind>> KindsOfStatus(std::string_view status);

}  // namespace muster

#endif  // MUSTER_LIB_BASE_CHANGES_H_

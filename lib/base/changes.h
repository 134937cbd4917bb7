// The files that a pull request or a push changes, and what happens to each.

#ifndef MUSTER_LIB_BASE_CHANGES_H_
#define MUSTER_LIB_BASE_CHANGES_H_

#include <map>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "lib/base/path_index.h"

namespace muster {

// A renamed file counts under both of its paths.
enum class ChangeKind { kAdded, kDeleted, kModified, kRenamedFrom, kRenamedTo, kTypeChanged };

using ChangeKinds = std::map<std::string, ChangeKind>;

class Changes {
 public:
  explicit Changes(ChangeKinds kinds, bool may_hide_renames = false);

  const ChangeKinds& kinds() const { return kinds_; }
  const PathIndex& index() const { return index_; }
  const std::vector<std::string>& paths() const { return index_.paths(); }

  // Whether git might yet take an added and a deleted file for one that was renamed.
  bool may_hide_renames() const { return may_hide_renames_; }

 private:
  ChangeKinds kinds_;
  PathIndex index_;
  bool may_hide_renames_;
};

// Many scenarios share one list. Null means that the changed files are not known.
using SharedChanges = std::shared_ptr<const Changes>;

// Files that are only named are taken to be modified.
SharedChanges ModifiedFiles(std::span<const std::string> paths);

// What happened to each path of an entry of `git diff --name-status`, such as "A" or "R100".
// Nothing stands for the source of a copy. Empty if that is no status.
std::vector<std::optional<ChangeKind>> KindsOfStatus(std::string_view status);

}  // namespace muster

#endif  // MUSTER_LIB_BASE_CHANGES_H_

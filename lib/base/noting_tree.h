#ifndef MUSTER_LIB_BASE_NOTING_TREE_H_
#define MUSTER_LIB_BASE_NOTING_TREE_H_

#include <map>
#include <string>
#include <utility>
#include <vector>

#include "absl/status/statusor.h"
#include "lib/base/file_tree.h"

namespace muster {

// Another tree, for one thread, with a note of every answer. What was computed from it holds for
// any tree that gives the same.
class NotingTree final : public FileTree {
 public:
  explicit NotingTree(const FileTree& files) : files_(files) {}

  absl::StatusOr<Kind> KindOf(const std::string& path) const override;
  absl::StatusOr<std::string> ContentOf(const std::string& path, Kind kind) const override;
  absl::StatusOr<std::vector<Entry>> EntriesOf(const std::string& folder) const override;

  // What could not be read agrees with nothing.
  bool AgreesWith(const FileTree& other) const;

 private:
  const FileTree& files_;
  mutable std::map<std::string, absl::StatusOr<Kind>> kinds_;
  mutable std::map<std::pair<std::string, Kind>, absl::StatusOr<std::string>> contents_;
  mutable std::map<std::string, absl::StatusOr<std::vector<Entry>>> folders_;
};

}  // namespace muster

#endif  // MUSTER_LIB_BASE_NOTING_TREE_H_

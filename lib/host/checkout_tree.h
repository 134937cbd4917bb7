// The working tree of a git checkout, as the repository's next commit could hold it.

#ifndef MUSTER_LIB_HOST_CHECKOUT_TREE_H_
#define MUSTER_LIB_HOST_CHECKOUT_TREE_H_

#include <map>
#include <mutex>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "lib/base/file_tree.h"
#include "lib/host/file_io.h"

namespace muster {

// An untracked file that git ignores is not the repository's, so it counts as missing. A file that
// a sparse checkout leaves out is DataLoss.
class CheckoutTree final : public FileTree {
 public:
  explicit CheckoutTree(const std::string& root) : root_(root), disk_(root) {}

  absl::StatusOr<Kind> KindOf(const std::string& path) const override;
  absl::StatusOr<std::string> ContentOf(const std::string& path, Kind kind) const override {
    return disk_.ContentOf(path, kind);
  }
  absl::StatusOr<std::vector<Entry>> EntriesOf(const std::string& folder) const override;

 private:
  // What `git ls-files` says. Both lists are sorted.
  struct Listing {
    std::once_flag made;
    bool failed = false;  // The folder is then no checkout that git knows, and nothing is ignored.
    std::vector<std::string> files;
    std::vector<std::string> left_out;
  };

  const Listing& ListingFor(const std::string& path) const;

  // Whether git lists this path, or a file below it.
  bool IsListed(const std::string& path) const;

  std::string root_;
  DirectoryTree disk_;
  // Most runs read only .github, and listing a large checkout takes long.
  mutable Listing github_;
  mutable Listing whole_;
  mutable std::mutex mutex_;
  mutable std::map<std::string, CheckoutTree> submodules_;
};

}  // namespace muster

#endif  // MUSTER_LIB_HOST_CHECKOUT_TREE_H_

#ifndef MUSTER_LIB_BASE_GIT_TREE_H_
#define MUSTER_LIB_BASE_GIT_TREE_H_

#include <memory>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/status/statusor.h"
#include "lib/base/file_tree.h"
#include "lib/base/subprocess.h"

namespace muster {

// The files of one commit, read through a running `git cat-file --batch --follow-symlinks`.
class GitTree final : public FileTree {
 public:
  GitTree(std::unique_ptr<Subprocess> cat_file, std::string commit)
      : cat_file_(std::move(cat_file)), commit_(std::move(commit)) {}

  absl::StatusOr<std::string> Read(const std::string& path) const override;
  absl::StatusOr<std::vector<std::string>> List(const std::string& folder) const override;

 private:
  absl::StatusOr<std::string> ReadObject(const std::string& path, std::string_view type) const;

  std::unique_ptr<Subprocess> cat_file_;
  std::string commit_;
};

}  // namespace muster

#endif  // MUSTER_LIB_BASE_GIT_TREE_H_

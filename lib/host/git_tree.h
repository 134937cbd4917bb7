// Runs git, and presents a commit or a checkout without its ignored files as a FileTree.

#ifndef MUSTER_LIB_HOST_GIT_TREE_H_
#define MUSTER_LIB_HOST_GIT_TREE_H_

#include <initializer_list>
#include <map>
#include <memory>
#include <mutex>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "absl/status/statusor.h"
#include "lib/base/file_tree.h"
#include "lib/host/file_io.h"
#include "lib/host/process.h"

namespace muster {

// The one place that starts git. No file or setting of a repository can make it start a program in
// turn: hooks, file monitors and transports are off, and so are filters wherever they apply.
class GitCommand {
 public:
  GitCommand(const std::string& root, bool bare);

  // Returns a copy with filters off, for commands that read the working tree.
  absl::StatusOr<GitCommand> WithoutFilters() const;

  // Returns a copy that may fetch. Use it only for a repository that Muster created.
  GitCommand WithTransports() const;

  // Returns git's output without the last line break, or NotFound if git exits with 1.
  absl::StatusOr<std::string> Output(std::span<const std::string> arguments) const;
  absl::StatusOr<std::string> Output(std::initializer_list<std::string> arguments) const {
    return Output(std::span(arguments));
  }

  absl::StatusOr<std::unique_ptr<Subprocess>> Start(std::span<const std::string> arguments) const;

 private:
  std::string root_;
  std::vector<std::string> options_;
  std::string protocols_;
};

// The files of one commit. It walks from tree to tree itself, since git's own lookup of a path
// gives one answer for a file that the commit lacks and for an object that the clone lacks.
class GitTree final : public FileTree {
 public:
  GitTree(GitCommand git, std::string commit) : git_(std::move(git)), commit_(std::move(commit)) {}

  const GitCommand& git() const { return git_; }
  const std::string& commit() const { return commit_; }

  // Returns the id of the blob, tree or submodule's commit at a path. Links are not followed.
  absl::StatusOr<std::string> IdOf(const std::string& path) const;

  absl::StatusOr<Kind> KindOf(const std::string& path) const override;
  absl::StatusOr<std::string> ContentOf(const std::string& path, Kind kind) const override;
  absl::StatusOr<std::vector<Entry>> EntriesOf(const std::string& folder) const override;

 private:
  struct Object {
    Kind kind = Kind::kFolder;
    std::string id;
    bool executable = false;
  };
  using Folder = std::map<std::string, Object>;

  absl::StatusOr<Object> Find(const std::string& path) const;
  absl::StatusOr<const Folder*> Open(const std::string& folder) const;
  absl::StatusOr<std::string> Load(const std::string& id, const std::string& path) const;
  absl::StatusOr<std::string> Request(const std::string& id) const;

  GitCommand git_;
  std::string commit_;
  mutable std::recursive_mutex mutex_;
  mutable std::unique_ptr<Subprocess> cat_file_;
  mutable std::map<std::string, Folder> folders_;
};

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
    bool failed = false;  // git does not know the folder as a checkout, so nothing is ignored.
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

#endif  // MUSTER_LIB_HOST_GIT_TREE_H_

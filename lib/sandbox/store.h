// Copies the trees that steps see into a git repository of our own, which has nothing else of the
// real ones.

#ifndef MUSTER_LIB_SANDBOX_STORE_H_
#define MUSTER_LIB_SANDBOX_STORE_H_

#include <cstdint>
#include <map>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/functional/function_ref.h"
#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "lib/base/file_tree.h"
#include "lib/host/git_tree.h"
#include "lib/host/process.h"
#include "lib/host/snapshot.h"
#include "lib/steps/machine.h"

namespace muster::sandbox {

// The start of the placeholder for a file whose content is not available.
inline constexpr std::string_view kPlaceholderFile = "muster: this file is not available\n";

// Replaces the content of a file.
void Rewrite(const std::string& path, std::string_view text);

// Makes a git folder with these files in it, by their paths. No step may have changed it.
void MakeGitFolder(const std::string& folder, steps::Variables files);

// Fills one of our repositories through `git fast-import`.
class Importer {
 public:
  static absl::StatusOr<Importer> Start(const std::string& folder);

  // Starts a commit and returns its mark, by which later commands name it. It has the files of its
  // first parent until the next calls change them.
  std::string Commit(std::string_view author, int64_t time, std::span<const std::string> parents);
  void SetTree(std::string_view tree);
  void SetFile(std::string_view path, std::string_view mode, std::string_view content);
  void SetPlaceholder(std::string_view path, std::string_view mode = "100644");
  void SetSubmodule(std::string_view path);
  void Delete(std::string_view path);

  // Returns the ids of the commits, by their marks.
  absl::StatusOr<steps::Variables> Finish();

 private:
  explicit Importer(std::unique_ptr<Subprocess> git) : git_(std::move(git)) {}

  // Finish() reports any failure.
  void Write(std::string_view bytes) const { git_->Write(bytes).IgnoreError(); }

  std::unique_ptr<Subprocess> git_;
  int commits_ = 0;
};

// Copies what `git rev-list --objects` lists for these lines from one of our repositories to
// another.
absl::Status CopyObjects(const std::string& from, std::string_view revisions,
                         const std::string& to);

class Store {
 public:
  struct Tree {
    std::shared_ptr<const FileTree> files;
    std::string id;
    std::vector<std::string> submodules;
    bool lacks_files = false;
  };

  // Steps may read `folder`, but not `private_folder`.
  Store(std::string folder, std::string private_folder);

  const std::string& folder() const { return folder_; }

  // Copies a snapshot, without the objects that the store has. A working tree is copied as `git
  // add` would take it.
  absl::StatusOr<const Tree*> Add(const Snapshot& snapshot);

  // Returns a private repository that can read the objects of a real one and of the store.
  absl::StatusOr<std::string> Borrow(const GitCommand& real) const;

  // Returns whether two trees may differ in a path that `matters`. That is also told whether the
  // path is in only one of them.
  bool Differ(const std::string& a, const std::string& b,
              absl::FunctionRef<bool(const std::string&, bool)> matters);

 private:
  absl::StatusOr<Tree> Copy(const Snapshot& snapshot) const;
  absl::Status CopyCommit(const GitTree& commit, Importer& importer, Tree& tree) const;

  std::string folder_;
  std::string private_folder_;
  std::map<std::shared_ptr<const FileTree>, absl::StatusOr<Tree>> trees_;
  std::map<std::string, absl::StatusOr<std::string>> differences_;
};

}  // namespace muster::sandbox

#endif  // MUSTER_LIB_SANDBOX_STORE_H_

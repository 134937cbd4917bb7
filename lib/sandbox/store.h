// Builds the git repositories that sandboxed steps see: a copy of the files, and a made-up history.

#ifndef MUSTER_LIB_SANDBOX_STORE_H_
#define MUSTER_LIB_SANDBOX_STORE_H_

#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/status/statusor.h"
#include "lib/base/file_tree.h"
#include "lib/host/process.h"
#include "lib/host/snapshot.h"
#include "lib/steps/machine.h"

namespace muster::sandbox {

// The placeholder for a file that the clone lacks or that is too large.
inline constexpr std::string_view kPlaceholderFile = "muster: this file is not available\n";

// One tree in a bare repository of our own, which has nothing else of the real one.
struct Store {
  // Copies a snapshot. From a working tree, it leaves out what git ignores.
  static absl::StatusOr<Store> Make(const Snapshot& snapshot, const std::string& folder);

  std::shared_ptr<const FileTree> files;
  std::string folder;
  std::string commit;
  std::string tree;
  std::vector<std::string> submodules;
  bool lacks_files = false;
};

// Fills a new bare repository through `git fast-import`.
class Importer {
 public:
  // The new repository may use the objects of the repository `lender`, if that is given.
  static absl::StatusOr<Importer> Start(const std::string& folder, const std::string& lender = "");

  // Starts a commit and returns its mark, by which later commands name it. It has the files of its
  // first parent until the next calls change them.
  std::string Commit(int64_t time, std::span<const std::string> parents);
  void SetTree(std::string_view tree);
  void SetFile(std::string_view path, std::string_view mode, std::string_view content);
  void SetSubmodule(std::string_view path);
  void Delete(std::string_view path);
  void SetRef(std::string_view ref, std::string_view commit);

  // Returns the ids of the commits, in their order.
  absl::StatusOr<std::vector<std::string>> Finish();

 private:
  explicit Importer(std::unique_ptr<Subprocess> git) : git_(std::move(git)) {}

  // Finish() reports any failure.
  void Write(std::string_view bytes) const { git_->Write(bytes).IgnoreError(); }

  std::unique_ptr<Subprocess> git_;
  int commits_ = 0;
};

// A stand-in for the repository on GitHub: a store's tree, with a history made up for an event. The
// changed files are modified in the first run and added in the second, as either may be true.
struct Origin {
  static absl::StatusOr<Origin> Make(const Store& store, const steps::EventInfo& event_info,
                                     const std::string& folder);

  std::string folder;
  std::string base;
  std::string head;
  std::string sha;  // A pull request's merge, the base on pull_request_target, or the head.
};

// Whether comparing the origin's commits gives the files that the event changes.
bool ShowsChanges(const steps::EventInfo& event_info);

// Returns the pull request's made-up number, or an empty string if its files are not known.
std::string NumberOf(const steps::EventInfo& event_info);

// Returns a pull request's files as GitHub's API lists them, as far as they are known.
std::string PullRequestFiles(const Store& store, const steps::EventInfo& event_info);

}  // namespace muster::sandbox

#endif  // MUSTER_LIB_SANDBOX_STORE_H_

#include "lib/cli/snapshot.h"

#include <filesystem>
#include <memory>
#include <optional>
#include <string>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "absl/strings/str_cat.h"
#include "lib/base/file_io.h"
#include "lib/base/file_tree.h"
#include "lib/base/git.h"
#include "lib/base/status_macros.h"
#include "lib/base/wording.h"

namespace muster::cli {

absl::StatusOr<Snapshot> OpenSnapshot(const std::optional<std::string>& folder,
                                      const std::optional<std::string>& revision) {
  std::string root = folder.value_or(".");
  if (!IsFolder(root)) return absl::NotFoundError(absl::StrCat("there is no folder ", Quote(root)));
  Snapshot snapshot{.git = GitRepository::At(root)};
  // A folder with a .github of its own stands for itself, even inside another checkout.
  if (!snapshot.git && (revision || !IsFolder(std::filesystem::path(root) / ".github"))) {
    snapshot.git = GitRepository::Enclosing(root);
    if (snapshot.git) root = snapshot.git->root();
  }
  if (revision && !snapshot.git) {
    return absl::InvalidArgumentError(absl::StrCat(
        Quote(root), " is not a git repository, so it has no revision ", Quote(*revision)));
  }
  snapshot.root = root;
  if (revision || (snapshot.git && snapshot.git->bare())) {
    snapshot.revision = revision.value_or("HEAD");
    snapshot.name = revision.value_or("HEAD");
    ASSIGN_OR_RETURN(snapshot.files, snapshot.git->Files(snapshot.name));
  } else {
    snapshot.name = folder.value_or("the working tree");
    snapshot.files = std::make_unique<DirectoryTree>(root);
  }
  return snapshot;
}

}  // namespace muster::cli

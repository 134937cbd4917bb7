#include "lib/cli/snapshot.h"

#include <filesystem>
#include <memory>
#include <optional>
#include <string>
#include <utility>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "absl/strings/str_cat.h"
#include "lib/base/diagnostics.h"
#include "lib/base/file_io.h"
#include "lib/base/file_tree.h"
#include "lib/base/git.h"
#include "lib/base/status_macros.h"
#include "lib/base/wording.h"
#include "lib/catalog/catalog.h"
#include "lib/catalog/load.h"
#include "lib/cli/flags.h"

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

void SnapshotFlags::Declare(Flags& flags, bool with_revision) {
  flags.Heading("Input");
  flags.Text("--repo", "DIR", repo,
             "A checkout, bare repository or plain folder; default: the enclosing checkout");
  if (with_revision)
    flags.Text("--rev", "REV", rev, "Read this git revision, not the working tree");
  flags.Text("--catalog", "FILE", catalog,
             absl::StrCat("Default: the repository's ", catalog::kDefaultPath));
}

std::unique_ptr<catalog::Catalog> SnapshotFlags::LoadCatalog(const Snapshot& snapshot,
                                                             Diagnostics& diagnostics) const {
  const std::string own(catalog::kDefaultPath);
  const std::optional<std::string>& given = snapshot.catalog ? snapshot.catalog : catalog;
  if (!given && absl::IsNotFound(snapshot.files->Read(own).status())) return nullptr;
  std::optional<catalog::Catalog> loaded =
      given ? catalog::LoadCatalog(DirectoryTree("."), *given, diagnostics)
            : catalog::LoadCatalog(*snapshot.files, own, diagnostics);
  return loaded ? std::make_unique<catalog::Catalog>(*std::move(loaded)) : nullptr;
}

}  // namespace muster::cli

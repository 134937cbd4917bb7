#include "lib/host/snapshot.h"

#include <filesystem>
#include <memory>
#include <optional>
#include <string>
#include <utility>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "lib/base/file_tree.h"
#include "lib/base/path.h"
#include "lib/base/status_macros.h"
#include "lib/base/wording.h"
#include "lib/host/file_io.h"
#include "lib/host/git.h"

namespace muster {

namespace fs = std::filesystem;

absl::StatusOr<Snapshot::Place> Snapshot::Locate(const std::string& path) const {
  if (absl::StrContains(path, '\0')) return NoSuchFile();
  ASSIGN_OR_RETURN(std::string resolved, files->Resolve(path));
  if (!LeadsOut(resolved)) return Place{true, std::move(resolved)};
  const std::string top = RealPath(root);
  const std::string on_disk = (fs::path(top) / resolved).lexically_normal();
  if (const std::optional<std::string> back = PathWithin(top, on_disk)) {
    ASSIGN_OR_RETURN(resolved, files->Resolve(*back));
    if (!LeadsOut(resolved)) return Place{true, std::move(resolved)};
  }
  std::string real = RealPath(on_disk);
  const std::optional<std::string> inside = PathWithin(top, real);
  return inside ? Place{true, *inside} : Place{false, std::move(real)};
}

absl::StatusOr<std::string> Snapshot::Read(const Place& place) const {
  return place.inside ? files->Read(place.path) : DirectoryTree("/").Read(place.path.substr(1));
}

absl::StatusOr<Snapshot> OpenSnapshot(const std::optional<std::string>& folder,
                                      const std::optional<std::string>& revision) {
  const std::string start = folder.value_or(".");
  if (!IsFolder(start))
    return absl::NotFoundError(absl::StrCat("there is no folder ", Quote(start)));
  Snapshot snapshot = SnapshotOfFolder(start);
  snapshot.name = folder.value_or("the working tree");
  snapshot.git = GitRepository::At(start);
  if (!snapshot.git && !HasCiOfItsOwn(start)) snapshot.git = GitRepository::Enclosing(start);
  if (revision && !snapshot.git && GitRepository::Enclosing(start)) {
    return absl::InvalidArgumentError(absl::StrCat(
        Quote(RealPath(start)), " has workflows or a catalog of its own, but ", *revision,
        " would be a revision of the whole repository; run this at its root, or name folders"));
  }
  if (revision && !snapshot.git) {
    return absl::InvalidArgumentError(absl::StrCat(
        Quote(start), " is not a git repository, so it has no revision ", Quote(*revision)));
  }
  if (!snapshot.git) return snapshot;
  snapshot.root = snapshot.git->root();
  if (revision || snapshot.git->bare()) {
    snapshot.name = revision.value_or("HEAD");
    snapshot.revision = snapshot.name;
    ASSIGN_OR_RETURN(snapshot.files, snapshot.git->Files(snapshot.name));
  } else {
    snapshot.files = snapshot.git->WorkingTree();
  }
  return snapshot;
}

Snapshot SnapshotOfFolder(const std::string& folder) {
  return {.files = std::make_shared<DirectoryTree>(folder), .root = folder, .name = folder};
}

Snapshot SnapshotOfFiles(MemoryTree::Files files) {
  return {.files = std::make_shared<MemoryTree>(std::move(files))};
}

bool HasCiOfItsOwn(const std::string& folder) {
  const DirectoryTree files(folder);
  return files.KindOf(std::string(kWorkflowFolder)).ok() ||
         files.KindOf(std::string(kCatalogPath)).ok();
}

}  // namespace muster

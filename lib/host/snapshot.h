#ifndef MUSTER_LIB_HOST_SNAPSHOT_H_
#define MUSTER_LIB_HOST_SNAPSHOT_H_

#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "absl/status/statusor.h"
#include "lib/base/changes.h"
#include "lib/base/file_tree.h"
#include "lib/host/git.h"

namespace muster {

// A repository's files at one moment.
struct Snapshot {
  // Where a path from the root leads.
  struct Place {
    bool inside = true;
    std::string path;  // Within the files, or else absolute.
  };

  // A path that leaves and comes back in is inside, so that a revision reads its own file there.
  absl::StatusOr<Place> Locate(const std::string& path) const;

  // Reads a regular file on either side of the repository's edge.
  absl::StatusOr<std::string> Read(const Place& place) const;

  std::shared_ptr<const FileTree> files;
  std::optional<GitRepository> git;  // Absent for a plain folder.
  std::string root;
  std::optional<std::string> revision;  // Absent for the files on disk.
  std::string name;                     // For messages.
  std::optional<std::string> catalog;   // A file on disk that stands in for its own.
};

// Opens a checkout, a bare repository or a plain folder, by default the one around us. With no
// revision it is the working tree, or HEAD where there is none.
absl::StatusOr<Snapshot> OpenSnapshot(const std::optional<std::string>& folder,
                                      const std::optional<std::string>& revision);

// A folder as it is, whatever lies around it.
Snapshot SnapshotOfFolder(const std::string& folder);

Snapshot SnapshotOfFiles(MemoryTree::Files files);

// Whether a folder has workflows or a catalog, and so stands for itself inside another checkout.
bool HasCiOfItsOwn(const std::string& folder);

inline constexpr std::string_view kWorkflowFolder = ".github/workflows";
inline constexpr std::string_view kCatalogPath = ".github/muster.txtpb";

// Reads the files that a user names on the command line as paths of the repository.

// Spells a file from the repository's root, as git would.
absl::StatusOr<std::string> ChangedPath(const Snapshot& snapshot, const std::string& given);

// What --changed and --changed-since name together, or null if neither is given. Each of `lists`
// has one file on each line, as `git diff` prints them with --name-only or --name-status.
absl::StatusOr<SharedChanges> ChangedFiles(const Snapshot& snapshot,
                                           std::span<const std::string> lists,
                                           const std::optional<std::string>& since);

}  // namespace muster

#endif  // MUSTER_LIB_HOST_SNAPSHOT_H_

#ifndef MUSTER_LIB_HOST_SNAPSHOT_H_
#define MUSTER_LIB_HOST_SNAPSHOT_H_

#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "absl/status/statusor.h"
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

}  // namespace muster

#endif  // MUSTER_LIB_HOST_SNAPSHOT_H_

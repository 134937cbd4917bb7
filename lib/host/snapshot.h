// A repository's files at one moment, and the changed files that a user names in them.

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

struct Snapshot {
  // Where a path from the root leads.
  struct Place {
    bool inside = true;
    std::string path;  // Within the files, or else absolute.
  };

  // A path that leaves and comes back in is inside, so that a revision reads its own file there.
  absl::StatusOr<Place> Locate(const std::string& path) const;

  // Reads a regular file inside or outside the repository.
  absl::StatusOr<std::string> Read(const Place& place) const;

  std::shared_ptr<const FileTree> files;
  std::optional<GitRepository> git;  // Absent for a plain folder.
  std::string root;
  std::optional<std::string> revision;  // Absent for the files on disk.
  std::string name;                     // For messages.
  std::optional<std::string> catalog;   // A file on disk that replaces its own catalog.
  MemoryTree::Files unsaved;            // See WithUnsaved.
};

// Opens a checkout, a bare repository or a plain folder, by default the one around the working
// directory. With no revision it reads the working tree, or HEAD of a bare repository.
absl::StatusOr<Snapshot> OpenSnapshot(const std::optional<std::string>& folder,
                                      const std::optional<std::string>& revision);

// Opens a folder as plain files, even if it is inside a git repository.
Snapshot SnapshotOfFolder(const std::string& folder);

Snapshot SnapshotOfFiles(MemoryTree::Files files);

// Returns the snapshot as it would be if these files were saved. Their paths are those that
// messages show, so a catalog outside the repository can be among them.
Snapshot WithUnsaved(Snapshot snapshot, MemoryTree::Files files);

// Returns whether a folder has workflows or a catalog, and so counts as a repository's root.
bool HasCiOfItsOwn(const std::string& folder);

inline constexpr std::string_view kWorkflowFolder = ".github/workflows";
inline constexpr std::string_view kCatalogPath = ".github/muster.txtpb";

// Converts a file name from the command line to a path from the root, as git would print it.

// Spells a file from the repository's root, as git would.
absl::StatusOr<std::string> ChangedPath(const Snapshot& snapshot, const std::string& given);

// Returns the files of --changed and --changed-since, or null if neither is given. Each of `lists`
// has one file on each line, as `git diff` prints them with --name-only or --name-status.
absl::StatusOr<SharedChanges> ChangedFiles(const Snapshot& snapshot,
                                           std::span<const std::string> lists,
                                           const std::optional<std::string>& since);

}  // namespace muster

#endif  // MUSTER_LIB_HOST_SNAPSHOT_H_

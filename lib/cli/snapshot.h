#ifndef MUSTER_LIB_CLI_SNAPSHOT_H_
#define MUSTER_LIB_CLI_SNAPSHOT_H_

#include <memory>
#include <optional>
#include <string>

#include "absl/status/statusor.h"
#include "lib/base/file_tree.h"
#include "lib/base/git.h"

namespace muster::cli {

// A repository's files at one moment.
struct Snapshot {
  std::unique_ptr<FileTree> files;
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

}  // namespace muster::cli

#endif  // MUSTER_LIB_CLI_SNAPSHOT_H_

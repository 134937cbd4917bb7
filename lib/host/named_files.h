// Reads the files that a user names on the command line as paths of the repository.

#ifndef MUSTER_LIB_HOST_NAMED_FILES_H_
#define MUSTER_LIB_HOST_NAMED_FILES_H_

#include <optional>
#include <span>
#include <string>

#include "absl/status/statusor.h"
#include "lib/base/changes.h"
#include "lib/host/snapshot.h"

namespace muster {

// Spells a file from the repository's root, as git would.
absl::StatusOr<std::string> ChangedPath(const Snapshot& snapshot, const std::string& given);

// What --changed and --changed-since name together, or null if neither is given. Each of `lists`
// has one file on each line, as `git diff` prints them with --name-only or --name-status.
absl::StatusOr<SharedChanges> ChangedFiles(const Snapshot& snapshot,
                                           std::span<const std::string> lists,
                                           const std::optional<std::string>& since);

}  // namespace muster

#endif  // MUSTER_LIB_HOST_NAMED_FILES_H_

#include "lib/host/save.h"

#include <cstddef>
#include <span>
#include <string>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "absl/strings/str_cat.h"
#include "lib/base/patch.h"
#include "lib/base/wording.h"
#include "lib/host/file_io.h"

namespace muster {

absl::Status Save(std::span<const FileChange> changes) {
  for (const FileChange& change : changes) {
    const absl::StatusOr<std::string> now = ReadFile(change.path_on_disk);
    if (!now.ok() || *now != change.before) {
      return absl::AbortedError(absl::StrCat(
          change.path, " changed while Muster was checking the edit, so nothing was written"));
    }
  }
  for (size_t i = 0; i < changes.size(); ++i) {
    absl::Status status = ReplaceFile(changes[i].path_on_disk, changes[i].after);
    if (status.ok()) continue;
    for (const FileChange& written : changes.first(i)) {
      if (const absl::Status undone = ReplaceFile(written.path_on_disk, written.before);
          !undone.ok())
        status =
            Prefixed(absl::StrCat(written.path, " keeps its edit, as ", undone.message()), status);
    }
    return status;
  }
  return absl::OkStatus();
}

}  // namespace muster

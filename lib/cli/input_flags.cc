#include "lib/cli/input_flags.h"

#include "absl/status/statusor.h"
#include "absl/strings/str_cat.h"
#include "lib/api/inputs.h"
#include "lib/base/status_macros.h"
#include "lib/cli/flags.h"
#include "lib/host/snapshot.h"

namespace muster::cli {

void SnapshotFlags::Declare(Flags& flags, bool with_revision) {
  flags.Heading("Input");
  flags.Input("--repo", "DIR", repo,
              "A checkout, bare repository or plain folder; default: the enclosing checkout");
  if (with_revision)
    flags.Input("--rev", "REV", rev, "Read this git revision, not the working tree");
  flags.Input("--catalog", "FILE", catalog,
              absl::StrCat("Default: the repository's ", kCatalogPath));
}

absl::StatusOr<Snapshot> SnapshotFlags::Open() const {
  ASSIGN_OR_RETURN(Snapshot snapshot, OpenSnapshot(repo, rev));
  snapshot.catalog = catalog;
  return snapshot;
}

void DeclareHistory(Flags& flags, api::HistoryOptions& options) {
  flags.Heading("History");
  flags.List("--history", "FILE", options.paths, "A history file or an export; - is stdin");
  flags.Date("--since", options.since, "The first day, in UTC");
  flags.Date("--until", options.until, "The day after the last");
  flags.Switch("--public", options.is_public,
               "The repository is public, so standard runners are free");
}

}  // namespace muster::cli

#include "lib/cli/snapshot_flags.h"

#include <memory>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "absl/strings/str_cat.h"
#include "lib/base/diagnostics.h"
#include "lib/host/snapshot.h"
#include "lib/base/status_macros.h"
#include "lib/catalog/catalog.h"
#include "lib/catalog/load.h"
#include "lib/cli/console.h"
#include "lib/cli/flags.h"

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

absl::StatusOr<std::shared_ptr<const catalog::Catalog>> RequireCatalog(const Snapshot& snapshot) {
  Diagnostics diagnostics;
  auto loaded = catalog::LoadCatalog(snapshot, diagnostics);
  Console::Report(diagnostics);
  if (!diagnostics.has_errors()) return loaded;
  return absl::InvalidArgumentError(
      absl::StrCat("the catalog of ", snapshot.name, " does not load"));
}

}  // namespace muster::cli

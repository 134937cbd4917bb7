#ifndef MUSTER_LIB_CLI_SNAPSHOT_FLAGS_H_
#define MUSTER_LIB_CLI_SNAPSHOT_FLAGS_H_

#include <memory>
#include <optional>
#include <string>

#include "absl/status/statusor.h"
#include "lib/base/diagnostics.h"
#include "lib/catalog/catalog.h"
#include "lib/cli/flags.h"
#include "lib/cli/snapshot.h"

namespace muster::cli {

// --repo, --rev and --catalog.
struct SnapshotFlags {
  void Declare(Flags& flags, bool with_revision = true);

  absl::StatusOr<Snapshot> Open() const { return OpenSnapshot(repo, rev); }

  // Loads --catalog, or else the snapshot's own. Null if there is none, or if it has errors.
  std::unique_ptr<catalog::Catalog> LoadCatalog(const Snapshot& snapshot,
                                                Diagnostics& diagnostics) const;

  std::optional<std::string> repo;
  std::optional<std::string> rev;
  std::optional<std::string> catalog;
};

}  // namespace muster::cli

#endif  // MUSTER_LIB_CLI_SNAPSHOT_FLAGS_H_

#ifndef MUSTER_LIB_CLI_SNAPSHOT_FLAGS_H_
#define MUSTER_LIB_CLI_SNAPSHOT_FLAGS_H_

#include <memory>
#include <optional>
#include <string>

#include "absl/status/statusor.h"
#include "lib/host/snapshot.h"
#include "lib/catalog/catalog.h"
#include "lib/cli/flags.h"

namespace muster::cli {

// --repo, --rev and --catalog.
struct SnapshotFlags {
  void Declare(Flags& flags, bool with_revision = true);

  absl::StatusOr<Snapshot> Open() const;

  std::optional<std::string> repo;
  std::optional<std::string> rev;
  std::optional<std::string> catalog;
};

// Null if the snapshot has none. Reports one that does not load, and fails.
absl::StatusOr<std::shared_ptr<const catalog::Catalog>> RequireCatalog(const Snapshot& snapshot);

}  // namespace muster::cli

#endif  // MUSTER_LIB_CLI_SNAPSHOT_FLAGS_H_

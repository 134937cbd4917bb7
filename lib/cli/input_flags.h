// The flags that name a snapshot, and those that name a history.

#ifndef MUSTER_LIB_CLI_INPUT_FLAGS_H_
#define MUSTER_LIB_CLI_INPUT_FLAGS_H_

#include <optional>
#include <string>

#include "absl/status/statusor.h"
#include "lib/api/inputs.h"
#include "lib/cli/flags.h"
#include "lib/host/snapshot.h"

namespace muster::cli {

// --repo, --rev and --catalog.
struct SnapshotFlags {
  void Declare(Flags& flags, bool with_revision = true);

  absl::StatusOr<Snapshot> Open() const;

  std::optional<std::string> repo;
  std::optional<std::string> rev;
  std::optional<std::string> catalog;
};

void DeclareHistory(Flags& flags, api::HistoryOptions& options);

}  // namespace muster::cli

#endif  // MUSTER_LIB_CLI_INPUT_FLAGS_H_

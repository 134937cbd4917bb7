#ifndef MUSTER_LIB_CLI_DIFF_SIDES_H_
#define MUSTER_LIB_CLI_DIFF_SIDES_H_

#include <optional>
#include <span>
#include <string>

#include "absl/status/statusor.h"
#include "lib/cli/snapshot.h"

namespace muster::cli {

struct Sides {
  Snapshot base;
  Snapshot head;
};

// Opens what `diff BASE [HEAD]` names: revisions, a range, folders or catalog files.
absl::StatusOr<Sides> OpenSides(std::span<const std::string> arguments,
                                const std::optional<std::string>& repo);

}  // namespace muster::cli

#endif  // MUSTER_LIB_CLI_DIFF_SIDES_H_

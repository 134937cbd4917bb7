#ifndef MUSTER_LIB_CLI_PROJECT_FLAGS_H_
#define MUSTER_LIB_CLI_PROJECT_FLAGS_H_

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "lib/catalog/catalog.h"
#include "lib/cli/flags.h"
#include "lib/cli/snapshot.h"
#include "lib/cli/snapshot_flags.h"
#include "lib/planner/project.h"
#include "lib/planner/remotes.h"

namespace muster::cli {

// The flags that say which repository a tool looks at, and what else is known of it.
class ProjectFlags {
 public:
  void Declare(Flags& flags, bool with_revision = true);

  // Reads a snapshot's workflows. `catalog` may be null.
  absl::StatusOr<planner::Project> Load(const Snapshot& snapshot,
                                        std::shared_ptr<const catalog::Catalog> catalog);

  // Reads its catalog too. Reports one that does not load, and fails.
  absl::StatusOr<planner::Project> Load(const Snapshot& snapshot);

  // Fails if a --workflow named no file of those loaded so far.
  absl::Status CheckWorkflowNames() const;

  const SnapshotFlags& input() const { return input_; }
  bool narrowed() const { return !workflows_.empty(); }
  const std::optional<std::string>& repository() const { return repository_; }

 private:
  actions::Repository Identify(const Snapshot& snapshot, const catalog::WorkflowFacts& facts) const;
  absl::Status AddRemotes(const Snapshot& snapshot, const catalog::Catalog& catalog);

  SnapshotFlags input_;
  std::optional<std::string> repository_;
  std::optional<std::string> default_branch_;
  std::vector<std::string> remote_flags_;
  bool fetch_ = false;
  std::vector<std::string> workflows_;
  std::vector<std::string> paths_seen_;
  std::unique_ptr<planner::RemoteRepositories> remotes_;
};

}  // namespace muster::cli

#endif  // MUSTER_LIB_CLI_PROJECT_FLAGS_H_

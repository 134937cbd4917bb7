#ifndef MUSTER_LIB_CLI_PROJECT_FLAGS_H_
#define MUSTER_LIB_CLI_PROJECT_FLAGS_H_

#include <memory>
#include <optional>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "lib/host/snapshot.h"
#include "lib/catalog/catalog.h"
#include "lib/cli/flags.h"
#include "lib/cli/snapshot_flags.h"
#include "lib/planner/load.h"
#include "lib/planner/project.h"
#include "lib/planner/remotes.h"

namespace muster::cli {

// The flags that say which repository a tool looks at, and what else is known of it.
class ProjectFlags {
 public:
  void Declare(Flags& flags, bool with_revision = true);

  // Reads a snapshot's workflows. `catalog` may be null.
  absl::StatusOr<planner::Project> Load(const Snapshot& snapshot,
                                        std::shared_ptr<const catalog::Catalog> catalog,
                                        bool recover = false);

  // Reads its catalog too. Reports one that does not load, and fails.
  absl::StatusOr<planner::Project> Load(const Snapshot& snapshot);

  absl::Status CheckWorkflowNames(std::span<const planner::Project* const> projects) const {
    return planner::CheckWorkflowNames(options_.workflows, projects);
  }

  // For a snapshot that does not say which repository it is.
  void SuggestRepository(std::optional<std::string> name) {
    options_.fallback_repository = std::move(name);
  }

  // Later loads take the files that they have in common with this project from it.
  void ShareWith(const planner::Project& earlier) { options_.earlier = &earlier; }

  // The names and folders of --remote.
  std::vector<std::pair<std::string, std::string>> RemoteFolders() const;

  const SnapshotFlags& input() const { return input_; }
  bool narrowed() const { return !options_.workflows.empty(); }

 private:
  absl::StatusOr<planner::LoadOptions> Options();

  SnapshotFlags input_;
  planner::LoadOptions options_;
  std::vector<std::string> remotes_;
  bool fetch_ = false;
  std::optional<planner::Fetcher> fetcher_;
};

}  // namespace muster::cli

#endif  // MUSTER_LIB_CLI_PROJECT_FLAGS_H_

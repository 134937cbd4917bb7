#ifndef MUSTER_LIB_PLANNER_LOAD_H_
#define MUSTER_LIB_PLANNER_LOAD_H_

#include <memory>
#include <optional>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "lib/base/diagnostics.h"
#include "lib/catalog/catalog.h"
#include "lib/host/snapshot.h"
#include "lib/planner/project.h"
#include "lib/planner/remotes.h"

namespace muster::planner {

// What the user says of a repository, beyond its files.
struct LoadOptions {
  std::optional<std::string> repository;
  std::optional<std::string> default_branch;
  // These count if neither the catalog nor git has a say.
  std::optional<std::string> fallback_repository;
  std::optional<std::string> fallback_branch;
  std::vector<std::pair<std::string, RemoteRepositories::Address>> remotes;
  Fetcher* fetcher = nullptr;
  std::vector<std::string> workflows;  // Only these, by base name or path. Empty for all.
  const Project* earlier = nullptr;    // Files that it has too are not parsed again.
  bool recover = false;  // Whether to keep what can be read of files that GitHub would refuse.
};

// Reads a snapshot's workflows and all that they call. `catalog` may be null.
absl::StatusOr<Project> LoadProject(const Snapshot& snapshot,
                                    std::shared_ptr<const catalog::Catalog> catalog,
                                    const LoadOptions& options, Diagnostics& warnings);

// Fails if one of `workflows` names no file in any of the projects.
absl::Status CheckWorkflowNames(std::span<const std::string> workflows,
                                std::span<const Project* const> projects);

}  // namespace muster::planner

#endif  // MUSTER_LIB_PLANNER_LOAD_H_

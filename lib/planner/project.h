// Loads a project: the workflows, catalog and repository settings that plans are made from.

#ifndef MUSTER_LIB_PLANNER_PROJECT_H_
#define MUSTER_LIB_PLANNER_PROJECT_H_

#include <memory>
#include <optional>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "lib/base/diagnostics.h"
#include "lib/base/file_tree.h"
#include "lib/base/source.h"
#include "lib/catalog/catalog.h"
#include "lib/evaluate/contexts.h"
#include "lib/host/snapshot.h"
#include "lib/planner/remotes.h"
#include "lib/steps/machine.h"
#include "lib/workflow/library.h"

namespace muster::planner {

// A project owns the files that its plans' locations point into, so it must outlive them.
struct Project {
  std::shared_ptr<const FileTree> files;
  workflow::Library library;
  std::shared_ptr<const catalog::Catalog> catalog;  // Never null, but empty if there is none.
  evaluate::Repository repository;
  Diagnostics substitutions;  // For each ref that a clone lacks, what was read in its place.
  RemoteRepositories::FoundRefs remotes;
  steps::Machine* machine = nullptr;  // Steps are run only if this is set.
  // The files that steps and checks read, such as local actions.
  std::shared_ptr<SourceStore> sources = std::make_shared<SourceStore>();
};

// What the user says of a repository, beyond its files.
struct LoadOptions {
  std::optional<std::string> repository;
  std::optional<std::string> default_branch;
  // These apply if neither the catalog nor git gives a value.
  std::optional<std::string> fallback_repository;
  std::optional<std::string> fallback_branch;
  std::vector<std::pair<std::string, RemoteRepositories::Address>> remotes;
  Fetcher* fetcher = nullptr;
  std::vector<std::string> workflows;  // Only these, by base name or path. Empty for all.
  // Files that this project has too are not parsed again, and it lends the remotes that are
  // missing.
  const Project* earlier = nullptr;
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

#endif  // MUSTER_LIB_PLANNER_PROJECT_H_

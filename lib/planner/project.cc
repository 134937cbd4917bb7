#include "lib/planner/project.h"

#include <algorithm>
#include <future>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "absl/strings/str_cat.h"
#include "lib/base/containers.h"
#include "lib/base/diagnostics.h"
#include "lib/base/path.h"
#include "lib/base/status_macros.h"
#include "lib/base/wording.h"
#include "lib/catalog/catalog.h"
#include "lib/evaluate/contexts.h"
#include "lib/host/parallel.h"
#include "lib/host/snapshot.h"
#include "lib/plan/scenario.h"
#include "lib/planner/remotes.h"
#include "lib/workflow/library.h"

namespace muster::planner {
namespace {

evaluate::Repository Identify(const Snapshot& snapshot, const catalog::WorkflowFacts& facts,
                              const LoadOptions& options) {
  evaluate::Repository repository{options.repository ? options.repository : facts.repository};
  if (!repository.name && snapshot.git) repository.name = snapshot.git->HostedName();
  if (!repository.name) repository.name = options.fallback_repository;
  std::optional<std::string> branch =
      options.default_branch ? options.default_branch : facts.default_branch;
  if (!branch && snapshot.git) branch = snapshot.git->DefaultBranch();
  if (!branch) branch = options.fallback_branch;
  if (branch) repository.default_branch = *branch;
  repository.default_branch_is_guessed = !branch;
  return repository;
}

}  // namespace

absl::StatusOr<Project> LoadProject(const Snapshot& snapshot,
                                    std::shared_ptr<const catalog::Catalog> catalog,
                                    const LoadOptions& options, Diagnostics& warnings) {
  Project project{.files = snapshot.files,
                  .catalog = catalog != nullptr ? std::move(catalog)
                                                : std::make_shared<const catalog::Catalog>()};
  const catalog::WorkflowFacts& facts = project.catalog->facts;
  // git answers while the workflows are parsed.
  const std::shared_future<evaluate::Repository> repository =
      InBackground([&] { return Identify(snapshot, facts, options); });
  RemoteRepositories remotes(snapshot, repository, options.fetcher, warnings);
  for (const catalog::Remote& remote : facts.remotes)
    remotes.Add(remote.name, {remote.path, remote.url});
  for (const auto& [name, address] : options.remotes) remotes.Add(name, address);
  if (options.earlier != nullptr) remotes.SetFallback(options.earlier->remotes);
  const auto wanted = [&](const std::string& path) {
    return options.workflows.empty() ||
           std::ranges::any_of(options.workflows, [&](const std::string& given) {
             return plan::NamesWorkflow(given, path);
           });
  };
  ASSIGN_OR_RETURN(
      project.library,
      workflow::Library::Load(snapshot.files, remotes, wanted,
                              options.earlier == nullptr ? nullptr : &options.earlier->library,
                              options.recover));
  project.repository = repository.get();
  project.substitutions = remotes.substitutions();
  project.remotes = remotes.found();
  std::erase_if(project.remotes, [&](const auto& it) { return it.second.files == snapshot.files; });
  return project;
}

absl::Status CheckWorkflowNames(std::span<const std::string> workflows,
                                std::span<const Project* const> projects) {
  for (const std::string& given : workflows) {
    std::vector<std::string> paths;
    for (const Project* project : projects) {
      ASSIGN_OR_RETURN(const std::vector<std::string> listed,
                       workflow::ListWorkflows(*project->files));
      Append(paths, listed);
    }
    if (std::ranges::any_of(
            paths, [&](const std::string& path) { return plan::NamesWorkflow(given, path); }))
      continue;
    return absl::NotFoundError(absl::StrCat("there is no workflow ", Quote(given),
                                            DidYouMean(BaseName(given), Mapped(paths, BaseName))));
  }
  return absl::OkStatus();
}

}  // namespace muster::planner

#include "lib/cli/project_flags.h"

#include <algorithm>
#include <cstddef>
#include <filesystem>
#include <future>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <utility>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "lib/actions/contexts.h"
#include "lib/actions/library.h"
#include "lib/base/containers.h"
#include "lib/base/diagnostics.h"
#include "lib/base/file_io.h"
#include "lib/base/file_tree.h"
#include "lib/base/status_macros.h"
#include "lib/base/wording.h"
#include "lib/catalog/catalog.h"
#include "lib/catalog/facts.h"
#include "lib/cli/console.h"
#include "lib/cli/flags.h"
#include "lib/cli/snapshot.h"
#include "lib/expr/json.h"
#include "lib/expr/value.h"
#include "lib/plan/scenario.h"
#include "lib/planner/project.h"
#include "lib/planner/remotes.h"

namespace muster::cli {
namespace {

// What actions/checkout leaves does not say which branch is the default, but the event does.
std::optional<std::string> DefaultBranchOfThisRun() {
  const std::optional<std::string> path = Environment("GITHUB_EVENT_PATH");
  const expr::Value event =
      expr::ParseJson(path ? ReadFile(*path).value_or("") : "").value_or(expr::Value());
  const expr::Value branch = actions::ValueAt(event, "repository.default_branch");
  return branch.is_string() ? std::optional(branch.string()) : std::nullopt;
}

absl::StatusOr<planner::RemoteRepositories::Fetching> FetchingFromEnvironment() {
  std::optional<std::string> cache = Environment("MUSTER_CACHE");
  if (const auto shared = Environment("XDG_CACHE_HOME"); shared && !cache)
    cache = *shared + "/muster";
  if (const auto home = Environment("HOME"); home && !cache) cache = *home + "/.cache/muster";
  if (!cache)
    return absl::FailedPreconditionError("--fetch-remotes needs a cache; set HOME or MUSTER_CACHE");
  return {{*cache + "/remotes", Environment("GITHUB_SERVER_URL").value_or("https://github.com")}};
}

}  // namespace

void ProjectFlags::Declare(Flags& flags, bool with_revision) {
  input_.Declare(flags, with_revision);
  flags.List("--workflow", "FILE", workflows_, "Only this workflow, by base name or path");
  flags.Text("--repository", "OWNER/NAME", repository_,
             "Default: from the catalog or the git remote");
  flags.Text("--default-branch", "BRANCH", default_branch_,
             "Default: from the catalog or git, else main");
  flags.List("--remote", "OWNER/NAME=DIR", remote_flags_,
             "Where that repository's workflows are; a URL is for --fetch-remotes");
  flags.Switch("--fetch-remotes", fetch_,
               "Fetch other called workflows with git, at the ref that each call names");
}

absl::Status ProjectFlags::AddRemotes(const Snapshot& snapshot, const catalog::Catalog& catalog) {
  if (remotes_ == nullptr) {
    std::optional<planner::RemoteRepositories::Fetching> fetching;
    if (fetch_) {
      ASSIGN_OR_RETURN(fetching, FetchingFromEnvironment());
    }
    remotes_ = std::make_unique<planner::RemoteRepositories>(std::move(fetching));
  }
  for (const catalog::Remote& remote : catalog.facts.remotes) {
    const std::string folder =
        std::filesystem::path(input_.catalog || snapshot.catalog ? "" : snapshot.root) /
        remote.path;
    if (!remote.path.empty() && IsFolder(folder)) remotes_->SetFolder(remote.name, folder);
    if (!remote.url.empty()) remotes_->SetUrl(remote.name, remote.url);
  }
  for (const std::string& flag : remote_flags_) {
    const std::pair<std::string, std::string> halves =
        absl::StrSplit(flag, absl::MaxSplits('=', 1));
    const auto& [name, place] = halves;
    if (!plan::CheckRepositoryName(name).ok() || place.empty()) {
      return absl::InvalidArgumentError(
          absl::StrCat("--remote takes OWNER/NAME=DIR, not ", Quote(flag)));
    }
    if (IsFolder(place)) {
      remotes_->SetFolder(name, place);
    } else if (absl::StrContains(place, ':')) {
      remotes_->SetUrl(name, place);
    } else {
      return absl::NotFoundError(absl::StrCat("--remote: there is no folder ", Quote(place)));
    }
  }
  return absl::OkStatus();
}

actions::Repository ProjectFlags::Identify(const Snapshot& snapshot,
                                           const catalog::WorkflowFacts& facts) const {
  actions::Repository repository{repository_ ? repository_ : facts.repository};
  if (!repository.name && snapshot.git) repository.name = snapshot.git->HostedName();
  std::optional<std::string> branch = default_branch_ ? default_branch_ : facts.default_branch;
  if (!branch && snapshot.git) branch = snapshot.git->DefaultBranch();
  if (!branch && !input_.repo) branch = DefaultBranchOfThisRun();
  if (branch) repository.default_branch = *branch;
  return repository;
}

absl::StatusOr<planner::Project> ProjectFlags::Load(
    const Snapshot& snapshot, std::shared_ptr<const catalog::Catalog> catalog) {
  planner::Project project{.catalog = catalog != nullptr
                                          ? std::move(catalog)
                                          : std::make_shared<const catalog::Catalog>()};
  const catalog::WorkflowFacts& facts = project.catalog->facts;
  if (repository_)
    RETURN_IF_ERROR(Prefixed("--repository", plan::CheckRepositoryName(*repository_)));
  // git answers while the workflows are parsed.
  std::future<actions::Repository> repository =
      std::async([&] { return Identify(snapshot, facts); });

  RETURN_IF_ERROR(AddRemotes(snapshot, *project.catalog));
  const size_t warnings_before = remotes_->warnings().all().size();
  const auto wanted = [&](const std::string& path) {
    paths_seen_.push_back(path);
    return workflows_.empty() || std::ranges::any_of(workflows_, [&](const std::string& given) {
             return plan::NamesWorkflow(given, path);
           });
  };
  ASSIGN_OR_RETURN(project.library, actions::Library::Load(*snapshot.files, *remotes_, wanted));
  Diagnostics fresh;
  for (const Diagnostic& warning : std::span(remotes_->warnings().all()).subspan(warnings_before))
    fresh.Add(warning);
  Console::Report(fresh);
  project.repository = repository.get();
  return project;
}

absl::StatusOr<planner::Project> ProjectFlags::Load(const Snapshot& snapshot) {
  Diagnostics diagnostics;
  std::unique_ptr<catalog::Catalog> catalog = input_.LoadCatalog(snapshot, diagnostics);
  Console::Report(diagnostics);
  if (diagnostics.has_errors())
    return absl::InvalidArgumentError(
        absl::StrCat("the catalog of ", snapshot.name, " does not load"));
  return Load(snapshot, std::move(catalog));
}

absl::Status ProjectFlags::CheckWorkflowNames() const {
  for (const std::string& given : workflows_) {
    if (std::ranges::any_of(
            paths_seen_, [&](const std::string& path) { return plan::NamesWorkflow(given, path); }))
      continue;
    return absl::NotFoundError(
        absl::StrCat("there is no workflow ", Quote(given),
                     DidYouMean(BaseName(given), Mapped(paths_seen_, BaseName))));
  }
  return absl::OkStatus();
}

}  // namespace muster::cli

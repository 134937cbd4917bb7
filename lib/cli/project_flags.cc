#include "lib/cli/project_flags.h"

#include <map>
#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "lib/base/diagnostics.h"
#include "lib/base/source.h"
#include "lib/base/status_macros.h"
#include "lib/base/unicode.h"
#include "lib/base/wording.h"
#include "lib/catalog/catalog.h"
#include "lib/cli/console.h"
#include "lib/cli/flags.h"
#include "lib/cli/snapshot_flags.h"
#include "lib/evaluate/contexts.h"
#include "lib/expr/json.h"
#include "lib/expr/value.h"
#include "lib/host/file_io.h"
#include "lib/host/process.h"
#include "lib/host/snapshot.h"
#include "lib/plan/scenario.h"
#include "lib/planner/load.h"
#include "lib/planner/project.h"
#include "lib/planner/remotes.h"

namespace muster::cli {
namespace {

// What actions/checkout leaves does not say which branch is the default, but the event does.
std::optional<std::string> DefaultBranchOfThisRun() {
  const std::optional<std::string> path = Environment("GITHUB_EVENT_PATH");
  const std::shared_ptr<const SourceFile> file =
      path ? ReadSource(*path).value_or(nullptr) : nullptr;
  const expr::Value event =
      expr::ParseJson(file != nullptr ? file->text() : "").value_or(expr::Value());
  const expr::Value branch = evaluate::ValueAt(event, "repository.default_branch");
  return branch.is_string() ? std::optional(branch.string()) : std::nullopt;
}

std::pair<std::string, std::string> NameAndPlace(const std::string& flag) {
  return absl::StrSplit(flag, absl::MaxSplits('=', 1));
}

absl::StatusOr<planner::Fetcher> FetcherFromEnvironment() {
  std::optional<std::string> cache = Environment("MUSTER_CACHE");
  if (const auto shared = Environment("XDG_CACHE_HOME"); shared && !cache)
    cache = *shared + "/muster";
  if (const auto home = Environment("HOME"); home && !cache) cache = *home + "/.cache/muster";
  if (!cache)
    return absl::FailedPreconditionError("--fetch-remotes needs a cache; set HOME or MUSTER_CACHE");
  return planner::Fetcher(*cache + "/remotes",
                          Environment("GITHUB_SERVER_URL").value_or("https://github.com"));
}

}  // namespace

void ProjectFlags::Declare(Flags& flags, bool with_revision) {
  input_.Declare(flags, with_revision);
  flags.List("--workflow", "FILE", options_.workflows, "Only this workflow, by base name or path");
  flags.Text("--repository", "OWNER/NAME", options_.repository,
             "Default: from the catalog or the git remote");
  flags.Text("--default-branch", "BRANCH", options_.default_branch,
             "Default: from the catalog or git, else main");
  flags.List("--remote", "OWNER/NAME=DIR", remotes_,
             "Where that repository's workflows are; a URL is for --fetch-remotes");
  flags.Switch("--fetch-remotes", fetch_,
               "Fetch other called workflows with git, at the ref that each call names");
}

std::vector<std::pair<std::string, std::string>> ProjectFlags::RemoteFolders() const {
  std::vector<std::pair<std::string, std::string>> folders = Mapped(remotes_, NameAndPlace);
  std::erase_if(folders, [](const auto& it) { return !IsFolder(it.second); });
  return folders;
}

absl::StatusOr<planner::LoadOptions> ProjectFlags::Options() {
  planner::LoadOptions options = options_;
  if (options.repository)
    RETURN_IF_ERROR(Prefixed("--repository", plan::CheckRepositoryName(*options.repository)));
  if (!input_.repo) options.fallback_branch = DefaultBranchOfThisRun();
  if (fetch_ && !fetcher_) {
    ASSIGN_OR_RETURN(fetcher_, FetcherFromEnvironment());
  }
  if (fetcher_) options.fetcher = &*fetcher_;
  // A repository may have both a folder and a URL.
  std::map<std::pair<std::string, bool>, std::string> places;
  for (const std::string& flag : remotes_) {
    const auto [name, place] = NameAndPlace(flag);
    if (!plan::CheckRepositoryName(name).ok() || place.empty()) {
      return absl::InvalidArgumentError(
          absl::StrCat("--remote takes OWNER/NAME=DIR, not ", Quote(flag)));
    }
    const auto [first, is_new] = places.try_emplace({FoldCase(name), IsFolder(place)}, place);
    if (!is_new && RealPath(first->second) != RealPath(place)) {
      return absl::InvalidArgumentError(absl::StrCat("--remote takes one place for ", name,
                                                     ", but was given ", Quote(first->second),
                                                     " and ", Quote(place)));
    }
    if (IsFolder(place)) {
      options.remotes.push_back({name, {.folder = RealPath(place), .from_user = true}});
    } else if (absl::StrContains(place, ':')) {
      options.remotes.push_back({name, {.url = place, .from_user = true}});
    } else {
      return absl::NotFoundError(absl::StrCat("--remote: there is no folder ", Quote(place)));
    }
  }
  return options;
}

absl::StatusOr<planner::Project> ProjectFlags::Load(const Snapshot& snapshot,
                                                    std::shared_ptr<const catalog::Catalog> catalog,
                                                    bool recover) {
  ASSIGN_OR_RETURN(planner::LoadOptions options, Options());
  options.recover = recover;
  Diagnostics warnings;
  absl::StatusOr<planner::Project> project =
      planner::LoadProject(snapshot, std::move(catalog), options, warnings);
  Console::Report(warnings);
  return project;
}

absl::StatusOr<planner::Project> ProjectFlags::Load(const Snapshot& snapshot) {
  ASSIGN_OR_RETURN(std::shared_ptr<const catalog::Catalog> catalog, RequireCatalog(snapshot));
  return Load(snapshot, std::move(catalog));
}

}  // namespace muster::cli

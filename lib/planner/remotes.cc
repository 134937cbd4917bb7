#include "lib/planner/remotes.h"

#include <cstddef>
#include <filesystem>
#include <functional>
#include <memory>
#include <optional>
#include <ranges>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "absl/strings/strip.h"
#include "lib/base/containers.h"
#include "lib/base/diagnostics.h"
#include "lib/base/file_tree.h"
#include "lib/base/path.h"
#include "lib/base/status_macros.h"
#include "lib/base/unicode.h"
#include "lib/base/wording.h"
#include "lib/host/file_io.h"
#include "lib/host/git.h"
#include "lib/host/snapshot.h"
#include "lib/plan/scenario.h"
#include "lib/workflow/library.h"

namespace muster::planner {
namespace {

using Found = workflow::Remotes::Found;

// git takes an address for a path unless a colon comes before its first slash.
std::optional<std::string> LocalPathOf(std::string_view url) {
  if (absl::ConsumePrefix(&url, "file://") || url.find(':') >= url.find('/'))
    return std::string(url);
  return std::nullopt;
}

}  // namespace

std::shared_ptr<const FileTree> Fetcher::Fetch(const std::string& url, const std::string& ref,
                                               Diagnostics& warnings) {
  const auto [entry, is_new] = fetched_.try_emplace(absl::StrCat(url, "@", ref));
  auto& [key, files] = *entry;
  if (!is_new) return files;
  const absl::StatusOr<GitRepository> cache =
      GitRepository::Cache(absl::StrFormat("%s/%016x.git", cache_, std::hash<std::string>()(key)));
  absl::Status fetched = cache.status();
  if (cache.ok()) {
    // A commit's id always means the same files, so it is fetched only once.
    if (cache->Resolve("refs/fetched").value_or("") != ref) fetched = cache->Fetch(url, ref);
    files = cache->Files("refs/fetched").value_or(nullptr);
  }
  if (!fetched.ok()) {
    warnings.Warning({}, absl::StrCat("cannot fetch ", ref, " from ", url,
                                      files ? ", so an earlier copy is used: " : ": ",
                                      fetched.message().substr(0, fetched.message().find('\n'))));
  }
  return files;
}

absl::StatusOr<Found> RemoteRepositories::Find(const std::string& repository,
                                               const std::string& ref) {
  const auto [entry, is_new] = found_.try_emplace({FoldCase(repository), ref});
  if (is_new) {
    ASSIGN_OR_RETURN(entry->second, Open(repository, ref));
    if (entry->second.files == nullptr && fallback_.contains(entry->first))
      entry->second = fallback_.at(entry->first);
  }
  return entry->second;
}

absl::StatusOr<Found> RemoteRepositories::Open(const std::string& repository,
                                               const std::string& ref) {
  const std::vector<Address>& addresses = addresses_[FoldCase(repository)];
  for (const Address& address : std::views::reverse(addresses)) {
    if (address.files != nullptr) return Found{address.files, /*at_ref=*/true};
    if (address.folder.empty()) continue;
    ASSIGN_OR_RETURN(Found found, OpenFolder(address, repository, ref));
    if (found.files != nullptr) return found;
  }
  if (EqualsFolded(repository, own_.get().name.value_or(""))) {
    if (Found found = OpenOwn(ref); found.files != nullptr) return found;
  }
  if (fetcher_ == nullptr) return Found();
  const Address* own = FindLast(addresses, [](const Address& it) { return !it.url.empty(); });
  return Fetch(own != nullptr
                   ? *own
                   : Address{.url = JoinPath(fetcher_->server(), repository), .from_user = true},
               ref);
}

// The files that were loaded are what the default branch holds, or is about to.
Found RemoteRepositories::OpenOwn(const std::string& ref) const {
  if (absl::StripPrefix(ref, plan::kBranchPrefix) == own_.get().default_branch)
    return {snapshot_.files};
  const std::optional<std::string> commit =
      snapshot_.git ? snapshot_.git->ResolveRef(ref) : std::nullopt;
  return {commit ? snapshot_.git->Files(*commit).value_or(nullptr) : nullptr, /*at_ref=*/true};
}

absl::StatusOr<Found> RemoteRepositories::OpenOnDisk(const std::string& folder,
                                                     const std::string& repository,
                                                     const std::string& ref) {
  if (!IsFolder(folder)) return Found();
  const std::optional<GitRepository> git = GitRepository::At(folder);
  if (!git) return Found{std::make_shared<DirectoryTree>(folder)};
  const std::optional<std::string> commit = git->ResolveRef(ref);
  Found found{git->WorkingTree(), commit.has_value()};
  if (commit || git->bare()) {
    ASSIGN_OR_RETURN(found.files, git->Files(commit.value_or("HEAD")));
  }
  if (commit) return found;
  const std::optional<std::string> head = git->ResolveRef("HEAD");
  constexpr size_t kShortId = 10;
  substitutions_.Warning({}, absl::StrCat("The clone of ", repository, " has no ", Quote(ref),
                                          ", so its ", git->bare() ? "HEAD" : "working tree",
                                          head ? " at " + head->substr(0, kShortId) : "",
                                          " was read instead. Fetch that ref into the clone."));
  return found;
}

absl::StatusOr<Found> RemoteRepositories::OpenFolder(const Address& address,
                                                     const std::string& repository,
                                                     const std::string& ref) {
  ASSIGN_OR_RETURN(const Snapshot::Place place, snapshot_.Locate(address.folder));
  const std::string on_disk = std::filesystem::path(snapshot_.root) / place.path;
  if (place.path.empty()) {
    if (Found own = OpenOwn(ref); own.files != nullptr) return own;
  }
  // A submodule that the user names is a clone like any other, if it has the ref.
  const std::optional<GitRepository> named =
      address.from_user && place.inside ? GitRepository::At(on_disk) : std::nullopt;
  if (!place.inside || (named && named->ResolveRef(ref))) {
    ASSIGN_OR_RETURN(Found found, OpenOnDisk(on_disk, repository, ref));
    found.quotable = address.from_user;
    return found;
  }
  for (std::filesystem::path above = place.path; !above.empty(); above = above.parent_path()) {
    if (snapshot_.files->KindOf(above).value_or(FileTree::Kind::kFolder) ==
        FileTree::Kind::kSubmodule)
      return OpenSubmodule(above, *PathWithin(above, place.path));
  }
  const absl::StatusOr<FileTree::Kind> kind = snapshot_.files->KindOf(place.path);
  // What git does not track, such as a second checkout in the workspace, is the same for all
  // revisions.
  const bool shared =
      snapshot_.git ? !(snapshot_.revision && kind.ok()) && !snapshot_.git->Tracks(on_disk) &&
                          PathWithin(RealPath(snapshot_.root), RealPath(on_disk)) == place.path
                    : address.from_user;
  if (shared) {
    ASSIGN_OR_RETURN(Found found, OpenOnDisk(on_disk, repository, ref));
    found.quotable = address.from_user || snapshot_.git->WorkingTree()->KindOf(place.path).ok();
    return found;
  }
  const auto entries = snapshot_.files->List(place.path);
  if (absl::IsDataLoss(entries.status())) return entries.status();
  if (!entries.ok() || entries->empty()) return Found();
  if (FindByName(*entries, "HEAD") != nullptr && FindByName(*entries, ".github") == nullptr) {
    warnings_.Warning(
        {}, absl::StrCat(Quote(place.path),
                         " is part of this repository's files, so it is not opened as a clone"));
    return Found();
  }
  return Found{std::make_shared<SubTree>(snapshot_.files, place.path)};
}

absl::StatusOr<Found> RemoteRepositories::OpenSubmodule(const std::string& path,
                                                        const std::string& folder) const {
  const std::optional<GitRepository> submodule = GitRepository::At(JoinPath(snapshot_.root, path));
  if (!submodule) return Found();
  ASSIGN_OR_RETURN(const auto files, snapshot_.git->Files(*snapshot_.revision));
  ASSIGN_OR_RETURN(const std::string commit, files->IdOf(path));
  const auto at_commit = submodule->Files(commit);
  RETURN_IF_ERROR(
      Prefixed(absl::StrCat("submodule ", path, " of ", snapshot_.name), at_commit.status()));
  return Found{std::make_shared<SubTree>(*at_commit, folder)};
}

Found RemoteRepositories::Fetch(const Address& address, const std::string& ref) {
  std::string url = address.url;
  // git would serve a local address itself, from a folder whose contents may be untrusted.
  if (const std::optional<std::string> path = LocalPathOf(url); path && !address.from_user) {
    url = RealPath(IsFolder(*path) ? *path : *path + ".git");
    if (!GitRepository::At(url) || PathWithin(RealPath(snapshot_.root), url)) {
      warnings_.Warning({}, absl::StrCat("cannot fetch from ", address.url,
                                         ": it is not a git repository outside this one"));
      return {};
    }
  }
  return {fetcher_->Fetch(url, ref, warnings_), /*at_ref=*/true, address.from_user};
}

}  // namespace muster::planner

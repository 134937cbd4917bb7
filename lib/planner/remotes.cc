#include "lib/planner/remotes.h"

#include <functional>

#include "absl/status/status.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "lib/base/git.h"
#include "lib/base/status_macros.h"

namespace muster::planner {

absl::StatusOr<actions::Remotes::Found> RemoteRepositories::Find(const std::string& repository,
                                                                 const std::string& ref) {
  const std::string key = FoldCase(repository);
  const auto folder = folders_.find(key);
  if (folder == folders_.end() && !fetching_) return Found();
  const std::string url = urls_.contains(key) || !fetching_
                              ? urls_[key]
                              : absl::StrCat(fetching_->server, "/", repository);
  const auto [entry, is_new] =
      opened_.try_emplace({folder != folders_.end() ? folder->second : url, ref});
  if (is_new) {
    ASSIGN_OR_RETURN(entry->second,
                     folder != folders_.end() ? OpenFolder(folder->second, ref) : Fetch(url, ref));
  }
  return Found{entry->second.files.get(), entry->second.at_ref};
}

absl::StatusOr<RemoteRepositories::Opened> RemoteRepositories::OpenFolder(const std::string& folder,
                                                                          const std::string& ref) {
  const std::optional<GitRepository> git = GitRepository::At(folder);
  if (!git || !git->bare()) return Opened{std::make_unique<DirectoryTree>(folder)};
  Opened opened{.at_ref = git->Resolve(ref).ok()};
  ASSIGN_OR_RETURN(opened.files, git->Files(opened.at_ref ? ref : "HEAD"));
  return opened;
}

RemoteRepositories::Opened RemoteRepositories::Fetch(const std::string& url,
                                                     const std::string& ref) {
  const std::string folder = absl::StrFormat("%s/%016x.git", fetching_->cache,
                                             std::hash<std::string>()(absl::StrCat(url, "@", ref)));
  const absl::StatusOr<GitRepository> cache = GitRepository::Cache(folder);
  absl::Status fetched = cache.status();
  Opened opened{.at_ref = true};
  if (cache.ok()) {
    // A commit's id cannot come to mean other files.
    if (cache->Resolve("refs/fetched").value_or("") != ref) fetched = cache->Fetch(url, ref);
    if (auto files = cache->Files("refs/fetched"); files.ok()) opened.files = *std::move(files);
  }
  if (!fetched.ok()) {
    warnings_.Warning({}, absl::StrCat("cannot fetch ", ref, " from ", url,
                                       opened.files ? ", so an earlier copy is used: " : ": ",
                                       fetched.message().substr(0, fetched.message().find('\n'))));
  }
  return opened;
}

}  // namespace muster::planner

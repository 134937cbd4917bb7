// Reads a git repository through the `git` on PATH. Only a cache is ever changed.

#ifndef MUSTER_LIB_HOST_GIT_H_
#define MUSTER_LIB_HOST_GIT_H_

#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "lib/base/changes.h"
#include "lib/base/file_tree.h"
#include "lib/host/git_tree.h"

namespace muster {

class GitRepository {
 public:
  // Opens the checkout or bare repository whose root is `folder`, if it is one. A folder that
  // another checkout tracks is just files, even if it looks like a bare repository.
  static std::optional<GitRepository> At(const std::string& folder);

  // Opens the nearest repository at or above `folder`.
  static std::optional<GitRepository> Enclosing(const std::string& folder);

  // Opens a bare repository in `folder`, and creates it if necessary.
  static absl::StatusOr<GitRepository> Cache(const std::string& folder);

  // Fetches the commit that `ref` names at `url` into a cache, as refs/fetched.
  absl::Status Fetch(const std::string& url, const std::string& ref) const;

  const std::string& root() const { return root_; }
  bool bare() const { return bare_; }

  // Returns the id of the commit that `revision` names. Errors say how to get a missing commit.
  absl::StatusOr<std::string> Resolve(const std::string& revision) const;
  // Resolves the `@ref` of a `uses`: a tag, a branch here or at origin, or a commit's id.
  std::optional<std::string> ResolveRef(const std::string& ref) const;

  absl::StatusOr<std::string> MergeBase(const std::string& a, const std::string& b) const;

  absl::StatusOr<std::shared_ptr<const GitTree>> Files(const std::string& revision) const;

  // Returns a checkout's files on disk, without the untracked ones that git ignores.
  std::shared_ptr<const FileTree> WorkingTree() const;

  // Returns whether git tracks the file at this path on disk, or any file below it.
  bool Tracks(const std::string& path) const;

  // Returns the files that `head` changed since it branched from `base`. With no `head`, the
  // working tree is compared, including untracked files.
  absl::StatusOr<SharedChanges> ChangedFiles(const std::string& base,
                                             const std::optional<std::string>& head) const;

  // Returns what each of the last commits changed, the newest first. A merge counts with all that
  // it brings in, and a commit with no parent is left out.
  absl::StatusOr<std::vector<SharedChanges>> RecentChanges(const std::string& revision,
                                                           int most) const;

  // Returns the URL of `origin` or else of the first remote, or an empty string.
  std::string RemoteUrl() const;
  // Returns the OWNER/NAME in that URL.
  std::optional<std::string> HostedName() const;
  std::optional<std::string> DefaultBranch() const;

 private:
  GitRepository(const std::string& root, bool bare) : root_(root), bare_(bare), git_(root, bare) {}

  bool IsShallow() const;

  // Runs a command that prints --name-status entries, in which a word "/" starts the next commit.
  absl::StatusOr<std::vector<SharedChanges>> ListChanges(std::vector<std::string> command) const;

  absl::StatusOr<SharedChanges> WithUncommitted(const Changes& committed,
                                                const std::string& base) const;

  std::string root_;
  bool bare_;
  GitCommand git_;
};

// Returns the web server, such as "https://github.com", behind the URL of a remote, a page or the
// API. It is empty for a path, and for an SSH alias. A user name or token in the URL is left out.
std::string ServerInUrl(std::string_view url);

}  // namespace muster

#endif  // MUSTER_LIB_HOST_GIT_H_

#include "lib/host/git.h"

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <system_error>
#include <utility>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "absl/strings/strip.h"
#include "lib/base/changes.h"
#include "lib/base/containers.h"
#include "lib/base/file_tree.h"
#include "lib/base/path.h"
#include "lib/base/status_macros.h"
#include "lib/base/wording.h"
#include "lib/host/file_io.h"
#include "lib/host/git_tree.h"
#include "lib/host/process.h"
#include "re2/re2.h"

namespace muster {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view kDeepen =
    "This clone is shallow: run `git fetch --unshallow origin "
    "'+refs/heads/*:refs/remotes/origin/*'`, "
    "or give actions/checkout `fetch-depth: 0`.";

bool Exists(const fs::path& path) {
  std::error_code error;
  return fs::exists(path, error);
}

std::vector<std::string> Split(std::string_view text, char separator) {
  return absl::StrSplit(text, separator, absl::SkipEmpty());
}

// Takes https://host/owner/name.git, ssh://git@host/owner/name and git@host:owner/name.
std::optional<std::string> NameInUrl(std::string_view url) {
  if (!absl::StrContains(url, ':') || url.starts_with("file:")) return std::nullopt;
  url = absl::StripSuffix(absl::StripSuffix(url, "/"), ".git");
  const std::vector<std::string> parts =
      absl::StrSplit(url, absl::ByAnyChar(":/"), absl::SkipEmpty());
  if (parts.size() < (absl::StrContains(url, "://") ? 4 : 3)) return std::nullopt;
  return absl::StrCat(parts[parts.size() - 2], "/", parts.back());
}

// Without its filter, git calls a Git LFS file modified as soon as its modification time changes.
// Returns whether such a file still has the mode and the content that its pointer names.
bool MatchesLfsPointer(const GitTree& head, const std::string& root, const std::string& path) {
  static constexpr LazyRE2 kPointer = {R"(version \S+\noid sha256:([0-9a-f]{64})\nsize (\d+)\n)"};
  const std::string pointer = head.ContentOf(path, FileTree::Kind::kFile).value_or("");
  const std::string file = fs::path(root) / path;
  std::string digest;
  uintmax_t size = 0;
  if (!RE2::FullMatch(pointer, *kPointer, &digest, &size) || FileSize(file) != size) return false;
  const auto mode_change = head.git().Output({"diff-files", "--summary", "--", path});
  if (!mode_change.ok() || !mode_change->empty()) return false;
  const auto sum = Subprocess::Run({"sha256sum", "--zero", "--", file});
  return sum.ok() && sum->out.starts_with(digest);
}

}  // namespace

std::optional<GitRepository> GitRepository::At(const std::string& folder) {
  if (absl::StrContains(folder, '\0')) return std::nullopt;
  const fs::path top = folder;
  if (Exists(top / ".git")) return GitRepository(folder, /*bare=*/false);
  if (!Exists(top / "HEAD") || !Exists(top / "objects") || !Exists(top / "refs"))
    return std::nullopt;
  // Untrusted files can imitate a bare repository. If one of these were a link, git would quote the
  // file that it leads to in an error.
  std::error_code error;
  if (Exists(top / ".github") || fs::is_symlink(top / "packed-refs", error) ||
      fs::is_symlink(top / "shallow", error))
    return std::nullopt;
  const fs::path real = RealPath(folder);
  const auto around = real.has_relative_path() ? Enclosing(real.parent_path()) : std::nullopt;
  if (around && around->Tracks(real)) return std::nullopt;
  return GitRepository(folder, /*bare=*/true);
}

std::optional<GitRepository> GitRepository::Enclosing(const std::string& folder) {
  std::error_code error;
  for (fs::path top = fs::canonical(folder, error); !error; top = top.parent_path()) {
    if (auto repository = At(top)) return repository;
    if (top == top.parent_path()) break;
  }
  return std::nullopt;
}

absl::StatusOr<GitRepository> GitRepository::Cache(const std::string& folder) {
  std::error_code error;
  fs::create_directories(folder, error);
  if (error)
    return absl::UnavailableError(absl::StrCat("cannot make ", folder, ": ", error.message()));
  GitRepository cache(folder, /*bare=*/true);
  if (!At(folder)) RETURN_IF_ERROR(cache.git_.Output({"init", "--quiet", "--bare"}).status());
  return cache;
}

absl::Status GitRepository::Fetch(const std::string& url, const std::string& ref) const {
  if (ref.find_first_of(":*^") != std::string::npos)
    return absl::InvalidArgumentError("that is not a valid ref");
  return git_.WithTransports()
      .Output({"fetch", "--quiet", "--depth=1", "--no-tags", "--end-of-options", url,
               absl::StrCat("+", ref, ":refs/fetched")})
      .status();
}

absl::StatusOr<std::string> GitRepository::Resolve(const std::string& revision) const {
  auto commit =
      git_.Output({"rev-parse", "--verify", "--quiet", "--end-of-options", revision + "^{commit}"});
  if (!absl::IsNotFound(commit.status())) return commit;
  std::string advice(kDeepen);
  if (git_.Output({"rev-parse", "--verify", "--quiet", "refs/remotes/origin/" + revision}).ok()) {
    advice = absl::StrCat("Did you mean ", Quote("origin/" + revision), "?");
  } else if (!IsShallow()) {
    const auto names = git_.Output({"for-each-ref", "--format=%(refname:short)"});
    const std::string closest = ClosestSpelling(revision, Split(names.value_or(""), '\n'));
    advice = closest.empty() ? "Check its spelling, or get it with `git fetch`."
                             : absl::StrCat("Did you mean ", Quote(closest), "?");
  }
  return absl::NotFoundError(absl::StrCat("unknown revision ", Quote(revision), ". ", advice));
}

std::optional<std::string> GitRepository::ResolveRef(const std::string& ref) const {
  for (const std::string& name :
       {ref, absl::StrCat("refs/remotes/origin/", absl::StripPrefix(ref, "refs/heads/"))}) {
    const auto commit =
        git_.Output({"rev-parse", "--verify", "--quiet", "--end-of-options", name + "^{commit}"});
    if (commit.ok()) return *commit;
  }
  return std::nullopt;
}

absl::StatusOr<std::string> GitRepository::MergeBase(const std::string& a,
                                                     const std::string& b) const {
  ASSIGN_OR_RETURN(const std::string first, Resolve(a));
  ASSIGN_OR_RETURN(const std::string second, Resolve(b));
  auto base = git_.Output({"merge-base", first, second});
  if (!absl::IsNotFound(base.status())) return base;
  return absl::NotFoundError(
      absl::StrCat(Quote(a), " and ", Quote(b), " have no common ancestor here. ",
                   IsShallow() ? kDeepen : "Their histories are unrelated."));
}

absl::StatusOr<std::shared_ptr<const GitTree>> GitRepository::Files(
    const std::string& revision) const {
  ASSIGN_OR_RETURN(std::string commit, Resolve(revision));
  return std::make_shared<const GitTree>(git_, std::move(commit));
}

std::shared_ptr<const FileTree> GitRepository::WorkingTree() const {
  return std::make_shared<CheckoutTree>(root_);
}

bool GitRepository::Tracks(const std::string& path) const {
  // A link that is itself tracked counts, wherever it leads.
  const fs::path normal = fs::absolute(path).lexically_normal();
  const std::optional<std::string> inside =
      PathWithin(RealPath(root_), fs::path(RealPath(normal.parent_path())) / normal.filename());
  return !bare_ && inside && !git_.Output({"ls-files", "--", "./" + *inside}).value_or("").empty();
}

absl::StatusOr<std::vector<SharedChanges>> GitRepository::ListChanges(
    std::vector<std::string> command) const {
  command.insert(command.begin() + 1, {"--find-renames", "-z", "--name-status"});
  absl::StatusOr<std::string> output = git_.Output(command);
  // To find a rename that came with an edit, git reads contents, which a partial clone may lack.
  const bool exact_renames_only = !output.ok();
  if (exact_renames_only) {
    command[1] = "--find-renames=100%";
    output = git_.Output(command);
  }
  RETURN_IF_ERROR(output.status());
  std::vector<ChangeKinds> commits;
  const std::vector<std::string> words = Split(*output, '\0');
  for (auto word = words.begin(); word != words.end(); ++word) {
    if (*word == "/" || commits.empty()) commits.emplace_back();
    for (const std::optional<ChangeKind> kind : KindsOfStatus(absl::StripPrefix(*word, "\n"))) {
      if (word + 1 == words.end()) break;
      ++word;
      if (kind) commits.back()[*word] = *kind;
    }
  }
  return Mapped(commits, [&](const ChangeKinds& kinds) -> SharedChanges {
    return std::make_shared<Changes>(kinds, exact_renames_only);
  });
}

absl::StatusOr<SharedChanges> GitRepository::ChangedFiles(
    const std::string& base, const std::optional<std::string>& head) const {
  ASSIGN_OR_RETURN(const std::string start, MergeBase(base, head.value_or("HEAD")));
  ASSIGN_OR_RETURN(const std::string end, Resolve(head.value_or("HEAD")));
  ASSIGN_OR_RETURN(const std::vector<SharedChanges> listed,
                   ListChanges({"diff-tree", "-r", start, end}));
  SharedChanges committed = listed.empty() ? ModifiedFiles({}) : listed.front();
  if (head || bare_) return committed;
  return WithUncommitted(*committed, start);
}

absl::StatusOr<SharedChanges> GitRepository::WithUncommitted(const Changes& committed,
                                                             const std::string& base) const {
  // Unlike `git diff`, `git status` can be kept from rewriting the index. Looking into a submodule
  // would start another git, with that submodule's filters.
  ASSIGN_OR_RETURN(const GitCommand unfiltered, git_.WithoutFilters());
  ASSIGN_OR_RETURN(const std::string status,
                   unfiltered.Output({"status", "--porcelain", "-z", "--no-renames",
                                      "--untracked-files=all", "--ignore-submodules=dirty"}));
  const GitTree before(git_, base);
  ASSIGN_OR_RETURN(const std::string last_commit, Resolve("HEAD"));
  const GitTree head(unfiltered, last_commit);
  const CheckoutTree after(root_);
  ChangeKinds kinds = committed.kinds();
  bool may_hide_renames = committed.may_hide_renames();
  for (const std::string& entry : Split(status, '\0')) {
    constexpr size_t kStatusColumns = 3;
    const std::string path(absl::StripSuffix(entry.substr(kStatusColumns), "/"));
    const bool was_there = before.KindOf(path).ok();
    const bool is_there = after.KindOf(path).ok();
    const bool is_edited = entry.find_first_not_of("M ") >= kStatusColumns;
    if (is_edited && kinds.contains(path)) continue;
    if (entry.starts_with(" M") && MatchesLfsPointer(head, root_, path)) continue;
    may_hide_renames |= !is_edited;
    if (!was_there && !is_there) {
      kinds.erase(path);
    } else if (was_there && is_there) {
      kinds[path] = ChangeKind::kModified;
    } else {
      kinds[path] = is_there ? ChangeKind::kAdded : ChangeKind::kDeleted;
    }
  }
  return std::make_shared<Changes>(std::move(kinds), may_hide_renames);
}

std::string GitRepository::RemoteUrl() const {
  const std::vector<std::string> remotes =
      Split(git_.Output({"config", "--get-regexp", R"(^remote\..*\.url$)"}).value_or(""), '\n');
  if (remotes.empty()) return "";
  const auto origin = std::ranges::find_if(
      remotes, [](const std::string& line) { return line.starts_with("remote.origin.url "); });
  const std::string& line = origin == remotes.end() ? remotes.front() : *origin;
  return line.substr(line.find(' ') + 1);
}

std::optional<std::string> GitRepository::HostedName() const { return NameInUrl(RemoteUrl()); }

std::string ServerInUrl(std::string_view url) {
  static constexpr LazyRE2 kWeb = {R"((https?://)(?:[^/]*@)?(?:api\.)?([\w.-]+(?::\d+)?)(?:/.*)?)"};
  static constexpr LazyRE2 kSsh = {R"((?:ssh://)?[^/]*@(?:ssh\.)?([\w.-]+\.[a-z]+)[:/].*)"};
  std::string scheme = "https://";
  std::string host;
  return RE2::FullMatch(url, *kWeb, &scheme, &host) || RE2::FullMatch(url, *kSsh, &host)
             ? scheme + host
             : "";
}

std::optional<std::string> GitRepository::DefaultBranch() const {
  const std::string folder = bare_ ? "refs/heads/" : "refs/remotes/origin/";
  const auto target = git_.Output({"symbolic-ref", "--quiet", bare_ ? "HEAD" : folder + "HEAD"});
  if (!target.ok() || !target->starts_with(folder)) return std::nullopt;
  return target->substr(folder.size());
}

absl::StatusOr<std::vector<SharedChanges>> GitRepository::RecentChanges(const std::string& revision,
                                                                        int most) const {
  ASSIGN_OR_RETURN(const std::string commit, Resolve(revision));
  // No path is "/", so that can start a commit. Checking a signature would start a program.
  return ListChanges({"log", "--format=tformat:/", "--first-parent", "--diff-merges=first-parent",
                      "--min-parents=1", "--no-show-signature", "--no-ext-diff", "--no-textconv",
                      "--ignore-submodules=none", absl::StrCat("--max-count=", most), commit,
                      "--"});
}

bool GitRepository::IsShallow() const {
  return git_.Output({"rev-parse", "--is-shallow-repository"}).value_or("") == "true";
}

}  // namespace muster

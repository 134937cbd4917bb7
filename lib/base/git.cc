#include "lib/base/git.h"

#include <algorithm>
#include <cstddef>
#include <filesystem>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <system_error>
#include <utility>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "absl/strings/strip.h"
#include "lib/base/file_io.h"
#include "lib/base/file_tree.h"
#include "lib/base/git_tree.h"
#include "lib/base/status_macros.h"
#include "lib/base/subprocess.h"
#include "lib/base/wording.h"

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

}  // namespace

std::optional<GitRepository> GitRepository::At(const std::string& folder) {
  const fs::path top = folder;
  if (Exists(top / ".git")) return GitRepository(folder, /*bare=*/false);
  if (Exists(top / "HEAD") && Exists(top / "objects") && Exists(top / "refs")) {
    return GitRepository(folder, /*bare=*/true);
  }
  return std::nullopt;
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
  if (!At(folder)) RETURN_IF_ERROR(cache.Output({"init", "--quiet", "--bare"}).status());
  return cache;
}

absl::Status GitRepository::Fetch(const std::string& url, const std::string& ref) const {
  if (ref.find_first_of(":*^") != std::string::npos)
    return absl::InvalidArgumentError("that is no ref");
  return Output({"fetch", "--quiet", "--depth=1", "--no-tags", "--end-of-options", url,
                 absl::StrCat("+", ref, ":refs/fetched")})
      .status();
}

absl::StatusOr<std::string> GitRepository::Resolve(const std::string& revision) const {
  auto commit =
      Output({"rev-parse", "--verify", "--quiet", "--end-of-options", revision + "^{commit}"});
  if (!absl::IsNotFound(commit.status())) return commit;
  std::string advice(kDeepen);
  if (Output({"rev-parse", "--verify", "--quiet", "refs/remotes/origin/" + revision}).ok()) {
    advice = absl::StrCat("Did you mean ", Quote("origin/" + revision), "?");
  } else if (!IsShallow()) {
    const auto names = Output({"for-each-ref", "--format=%(refname:short)"});
    const std::string closest = ClosestSpelling(revision, Split(names.value_or(""), '\n'));
    advice = closest.empty() ? "Check its spelling, or get it with `git fetch`."
                             : absl::StrCat("Did you mean ", Quote(closest), "?");
  }
  return absl::NotFoundError(absl::StrCat("unknown revision ", Quote(revision), ". ", advice));
}

absl::StatusOr<std::string> GitRepository::MergeBase(const std::string& a,
                                                     const std::string& b) const {
  ASSIGN_OR_RETURN(const std::string first, Resolve(a));
  ASSIGN_OR_RETURN(const std::string second, Resolve(b));
  auto base = Output({"merge-base", first, second});
  if (!absl::IsNotFound(base.status())) return base;
  return absl::NotFoundError(
      absl::StrCat(Quote(a), " and ", Quote(b), " have no common ancestor here. ",
                   IsShallow() ? kDeepen : "Their histories are unrelated."));
}

absl::StatusOr<std::unique_ptr<FileTree>> GitRepository::Files(const std::string& revision) const {
  ASSIGN_OR_RETURN(std::string commit, Resolve(revision));
  ASSIGN_OR_RETURN(auto cat_file,
                   Subprocess::Start(Command({"cat-file", "--batch", "--follow-symlinks"})));
  return std::make_unique<GitTree>(std::move(cat_file), std::move(commit));
}

absl::StatusOr<std::vector<std::string>> GitRepository::ChangedFiles(
    const std::string& base, const std::optional<std::string>& head) const {
  ASSIGN_OR_RETURN(const std::string start, MergeBase(base, head.value_or("HEAD")));
  ASSIGN_OR_RETURN(const std::string end, Resolve(head.value_or("HEAD")));
  ASSIGN_OR_RETURN(const std::string committed,
                   Output({"diff-tree", "-r", "-z", "--name-only", "--no-renames", start, end}));
  std::set<std::string> files = absl::StrSplit(committed, '\0', absl::SkipEmpty());
  if (!head && !bare_) {
    // Unlike `git diff`, this can be kept from rewriting the index.
    ASSIGN_OR_RETURN(const std::string status, Output({"status", "--porcelain", "-z",
                                                       "--no-renames", "--untracked-files=all"}));
    constexpr size_t kStatusColumns = 3;
    for (const std::string& entry : Split(status, '\0')) files.insert(entry.substr(kStatusColumns));
  }
  return std::vector(files.begin(), files.end());
}

std::optional<std::string> GitRepository::HostedName() const {
  const std::vector<std::string> remotes =
      Split(Output({"config", "--get-regexp", R"(^remote\..*\.url$)"}).value_or(""), '\n');
  if (remotes.empty()) return std::nullopt;
  const auto origin = std::ranges::find_if(
      remotes, [](const std::string& line) { return line.starts_with("remote.origin.url "); });
  const std::string& line = origin == remotes.end() ? remotes.front() : *origin;
  return NameInUrl(line.substr(line.find(' ') + 1));
}

std::optional<std::string> GitRepository::DefaultBranch() const {
  const std::string folder = bare_ ? "refs/heads/" : "refs/remotes/origin/";
  const auto target = SymbolicRef(bare_ ? "HEAD" : folder + "HEAD");
  if (!target.ok() || !target->starts_with(folder)) return std::nullopt;
  return target->substr(folder.size());
}

absl::StatusOr<std::string> GitRepository::SymbolicRef(const std::string& name) const {
  // Usually it is a file that names a branch, and is read in a hundredth of git's time.
  const fs::path top = bare_ ? fs::path(root_) : fs::path(root_) / ".git";
  const auto is_link = [&](const std::string& ref) {
    std::error_code missing;
    return fs::is_symlink(top / ref, missing);
  };
  if (IsFolder(top / "refs/heads") && !is_link(name)) {
    ASSIGN_OR_RETURN(const std::string text, ReadFile(top / name));
    std::string target(absl::StripAsciiWhitespace(absl::StripPrefix(text, "ref: ")));
    if (text.starts_with("ref: ") && !is_link(target) &&
        !ReadFile(top / target).value_or("").starts_with("ref: "))
      return target;
  }
  return Output({"symbolic-ref", "--quiet", name});
}

std::vector<std::string> GitRepository::Command(std::vector<std::string> arguments) const {
  // Naming the folders outright keeps a hook's GIT_DIR from leading elsewhere.
  if (!bare_) arguments.insert(arguments.begin(), "--work-tree=.");
  arguments.insert(arguments.begin(), {"git", "--no-optional-locks", "-C", root_,
                                       bare_ ? "--git-dir=." : "--git-dir=.git"});
  return arguments;
}

absl::StatusOr<std::string> GitRepository::Output(std::vector<std::string> arguments) const {
  const auto result = Subprocess::Run(Command(std::move(arguments)), {"GIT_TERMINAL_PROMPT=0"});
  if (!result.ok()) return absl::UnavailableError(result.status().message());
  if (result->exit_code == 0) return std::string(absl::StripSuffix(result->out, "\n"));
  // git exits with 1 when the answer is no, and with more when it cannot answer.
  return absl::Status(
      result->exit_code == 1 ? absl::StatusCode::kNotFound : absl::StatusCode::kUnavailable,
      absl::StrCat("git failed in ", root_, ": ", absl::StripAsciiWhitespace(result->err)));
}

bool GitRepository::IsShallow() const {
  return Output({"rev-parse", "--is-shallow-repository"}).value_or("") == "true";
}

}  // namespace muster

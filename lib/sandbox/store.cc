#include "lib/sandbox/store.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <tuple>
#include <utility>
#include <vector>

#include "absl/functional/function_ref.h"
#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "absl/strings/ascii.h"
#include "absl/strings/escaping.h"
#include "absl/strings/match.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/str_split.h"
#include "absl/strings/strip.h"
#include "lib/base/changes.h"
#include "lib/base/containers.h"
#include "lib/base/file_tree.h"
#include "lib/base/path.h"
#include "lib/base/quoting.h"
#include "lib/base/status_macros.h"
#include "lib/base/wording.h"
#include "lib/host/file_io.h"
#include "lib/host/git_tree.h"
#include "lib/host/process.h"
#include "lib/host/snapshot.h"
#include "lib/sandbox/descriptor.h"
#include "lib/sandbox/spawn.h"
#include "lib/steps/machine.h"

namespace muster::sandbox {
namespace {

using Kind = FileTree::Kind;

constexpr size_t kIdLength = 40;

// Starts git in one of our repositories, which are short-lived.
absl::StatusOr<std::unique_ptr<Subprocess>> StartGit(const std::string& folder,
                                                     const std::vector<std::string>& arguments) {
  std::vector<std::string> line = {"-c", "pack.compression=0",      "-c", "core.fsync=none",
                                   "-c", "fastimport.unpackLimit=0"};
  Append(line, arguments);
  return GitCommand(folder, /*bare=*/true).Start(line);
}

absl::StatusOr<std::string> OutputOf(Subprocess& git) {
  Subprocess::Result result = git.Finish();
  if (result.exit_code == 0) return std::move(result.out);
  return absl::UnavailableError("git fails: " + result.err.substr(0, result.err.find('\n')));
}

// Counts what a tree holds, up to the limits of a step.
struct Size {
  absl::Status Add(int64_t more_bytes) {
    bytes += more_bytes;
    return ++entries > kMostNewFiles || bytes > kMostDiskBytes
               ? absl::OutOfRangeError("it is too large")
               : absl::OkStatus();
  }

  int64_t entries = 0;
  int64_t bytes = 0;
};

// Copies files one by one: all of them, or `only` some.
class Copier {
 public:
  Copier(const Snapshot& snapshot, SharedChanges only, Importer& importer, Store::Tree& tree)
      : files_(*snapshot.files), only_(std::move(only)), importer_(importer), tree_(tree) {
    if (snapshot.git && !snapshot.revision)
      checkout_ = GitCommand(snapshot.root, /*bare=*/false).WithoutFilters();
  }

  absl::Status Copy(const std::string& folder) {
    constexpr int kDeepest = 100;
    if (std::ranges::count(folder, '/') > kDeepest) return absl::OutOfRangeError("it is too deep");
    ASSIGN_OR_RETURN(const std::vector<FileTree::Entry> entries, files_.EntriesOf(folder));
    if (!folder.empty() && FindByName(entries, ".git") != nullptr)
      return Copy(folder, {.kind = Kind::kSubmodule});
    for (const FileTree::Entry& entry : entries) {
      const std::string path = JoinPath(folder, entry.name);
      const bool is_name = !entry.name.empty() && !absl::StrContains(entry.name, '/') &&
                           !HasWord(". .. .git", absl::AsciiStrToLower(entry.name));
      if (is_name && IsWanted(path)) RETURN_IF_ERROR(Copy(path, entry));
    }
    return absl::OkStatus();
  }

 private:
  bool IsWanted(const std::string& path) const {
    if (only_ == nullptr || only_->kinds().contains(path)) return true;
    const auto below = only_->kinds().upper_bound(path + "/");
    return below != only_->kinds().end() && below->first.starts_with(path + "/");
  }

  absl::Status Copy(const std::string& path, const FileTree::Entry& entry) {
    std::string content;
    if (entry.kind == Kind::kFolder) {
      RETURN_IF_ERROR(Copy(path));
    } else if (entry.kind == Kind::kSubmodule) {
      tree_.submodules.push_back(path);
      importer_.SetSubmodule(path);
    } else if (entry.kind != Kind::kSpecial) {
      content = files_.ContentOf(path, entry.kind).value_or(std::string(kPlaceholderFile));
      tree_.lacks_files |= content == kPlaceholderFile;
      if (HasLocalLineEnds(path, content)) absl::StrReplaceAll({{"\r\n", "\n"}}, &content);
      const char* file_mode = entry.executable ? "100755" : "100644";
      importer_.SetFile(path, entry.kind == Kind::kLink ? "120000" : file_mode, content);
    }
    return size_.Add(std::ssize(content));
  }

  // Whether git would change the file's line ends when it is added.
  bool HasLocalLineEnds(const std::string& path, std::string_view content) const {
    return checkout_.ok() && absl::StrContains(content, "\r\n") &&
           !absl::StrContains(content, '\0') &&
           checkout_->Output({"hash-object", "--", path}) !=
               checkout_->Output({"hash-object", "--no-filters", "--", path});
  }

  const FileTree& files_;
  SharedChanges only_;
  Importer& importer_;
  Store::Tree& tree_;
  absl::StatusOr<GitCommand> checkout_;
  Size size_;
};

}  // namespace

void Rewrite(const std::string& path, std::string_view text) {
  // ext4 writes a file to the disk at once if it was emptied first.
  const Descriptor file(open(path.c_str(), O_WRONLY | O_CREAT | O_CLOEXEC, DEFFILEMODE));
  if (WriteAll(file.get(), text).ok()) std::ignore = ftruncate(file.get(), std::ssize(text));
}

void MakeGitFolder(const std::string& folder, steps::Variables files) {
  for (const char* name : {"", "/refs", "/objects", "/objects/info", "/objects/pack"})
    mkdir((folder + name).c_str(), ACCESSPERMS);
  files.try_emplace("HEAD", "ref: refs/heads/main");
  for (const auto& [name, text] : files) Rewrite(JoinPath(folder, name), text);
}

absl::StatusOr<Importer> Importer::Start(const std::string& folder) {
  ASSIGN_OR_RETURN(std::unique_ptr<Subprocess> git,
                   StartGit(folder, {"fast-import", "--quiet", "--force", "--depth=0"}));
  return Importer(std::move(git));
}

std::string Importer::Commit(std::string_view author, int64_t time,
                             std::span<const std::string> parents) {
  const std::string message =
      parents.size() > 1 ? absl::StrCat("Merge ", parents[1], " into ", parents[0], "\n") : "";
  std::string mark = absl::StrCat(":", ++commits_);
  Write(absl::StrCat("commit refs/made-up\nmark ", mark, "\nauthor ", author, " ", time,
                     " +0000\ncommitter GitHub <noreply@github.com> ", time, " +0000\ndata ",
                     message.size(), "\n", message));
  for (const std::string& parent : parents)
    Write(absl::StrCat(&parent == parents.data() ? "from " : "merge ", parent, "\n"));
  return mark;
}

void Importer::SetTree(std::string_view tree) { Write(absl::StrCat("M 040000 ", tree, " \"\"\n")); }

void Importer::SetFile(std::string_view path, std::string_view mode, std::string_view content) {
  Write(absl::StrCat("M ", mode, " inline ", CString(path), "\ndata ", content.size(), "\n",
                     content));
}

void Importer::SetPlaceholder(std::string_view path, std::string_view mode) {
  SetFile(path, mode, absl::StrCat(kPlaceholderFile, commits_, path));
}

void Importer::SetSubmodule(std::string_view path) {
  Write(absl::StrCat("M 160000 ", std::string(kIdLength, '1'), " ", CString(path), "\n"));
}

void Importer::Delete(std::string_view path) { Write(absl::StrCat("D ", CString(path), "\n")); }

absl::StatusOr<steps::Variables> Importer::Finish() {
  if (commits_ > 0) Write("\n");
  for (int mark = 1; mark <= commits_; ++mark) Write(absl::StrCat("get-mark :", mark, "\n"));
  ASSIGN_OR_RETURN(const std::string output, OutputOf(*git_));
  steps::Variables ids;
  for (const std::string_view id : absl::StrSplit(output, '\n', absl::SkipEmpty()))
    ids.emplace(absl::StrCat(":", ids.size() + 1), id);
  return ids;
}

absl::Status CopyObjects(const std::string& from, std::string_view revisions,
                         const std::string& to) {
  ASSIGN_OR_RETURN(const auto git,
                   StartGit(from, {"pack-objects", "--quiet", "--revs", "--window=0",
                                   "--missing=allow-any", to + "/objects/pack/pack"}));
  git->Write(revisions).IgnoreError();
  return OutputOf(*git).status();
}

Store::Store(std::string folder, std::string private_folder)
    : folder_(std::move(folder)), private_folder_(std::move(private_folder)) {
  MakeGitFolder(folder_, {});
}

absl::StatusOr<const Store::Tree*> Store::Add(const Snapshot& snapshot) {
  const auto [entry, is_new] = trees_.try_emplace(snapshot.files);
  if (is_new) entry->second = Copy(snapshot);
  RETURN_IF_ERROR(entry->second.status());
  return &*entry->second;
}

absl::StatusOr<std::string> Store::Borrow(const GitCommand& real) const {
  ASSIGN_OR_RETURN(const std::string objects,
                   real.Output({"rev-parse", "--path-format=absolute", "--git-path", "objects"}));
  MakeGitFolder(private_folder_,
                {{"objects/info/alternates", absl::StrCat(folder_, "/objects\n", objects)}});
  return private_folder_;
}

absl::StatusOr<Store::Tree> Store::Copy(const Snapshot& snapshot) const {
  // git copies a commit much faster, and it has the line ends that a runner gets.
  auto commit = std::dynamic_pointer_cast<const GitTree>(snapshot.files);
  if (dynamic_cast<const CheckoutTree*>(snapshot.files.get()) != nullptr)
    commit = snapshot.git->Files("HEAD").value_or(nullptr);
  Tree tree{snapshot.files};
  ASSIGN_OR_RETURN(Importer importer, Importer::Start(folder_));
  const std::string mark = importer.Commit("<>", 0, {});
  SharedChanges uncommitted;
  if (commit != nullptr && commit->commit().size() == kIdLength) {
    RETURN_IF_ERROR(CopyCommit(*commit, importer, tree));
    ASSIGN_OR_RETURN(uncommitted, commit == snapshot.files
                                      ? ModifiedFiles({})
                                      : snapshot.git->ChangedFiles("HEAD", std::nullopt));
    for (const std::string& path : uncommitted->paths()) importer.Delete(path);
  }
  if (uncommitted == nullptr || !uncommitted->paths().empty())
    RETURN_IF_ERROR(Copier(snapshot, uncommitted, importer, tree).Copy(""));
  ASSIGN_OR_RETURN(const steps::Variables ids, importer.Finish());
  ASSIGN_OR_RETURN(
      tree.id, GitCommand(folder_, /*bare=*/true).Output({"rev-parse", ids.at(mark) + "^{tree}"}));
  return tree;
}

absl::Status Store::CopyCommit(const GitTree& commit, Importer& importer, Tree& tree) const {
  ASSIGN_OR_RETURN(const std::string borrower, Borrow(commit.git()));
  ASSIGN_OR_RETURN(const std::string id,
                   commit.git().Output({"rev-parse", commit.commit() + "^{tree}"}));
  ASSIGN_OR_RETURN(const auto listing, StartGit(borrower, {"ls-tree", "-r", "-t", "-l", id}));
  std::vector<std::pair<std::string, std::string>> missing;
  Size total;
  for (absl::StatusOr<std::string> line; (line = listing->ReadLine()).ok();) {
    // A line is "MODE TYPE ID SIZE", a tab and the path, which may be in quotes.
    const std::pair<std::string_view, std::string_view> halves = absl::StrSplit(*line, '\t');
    const std::string_view size = halves.first.substr(halves.first.rfind(' ') + 1);
    int64_t bytes = 0;
    RETURN_IF_ERROR(total.Add(absl::SimpleAtoi(size, &bytes) ? bytes : 0));
    if (size != "BAD" && !line->starts_with("160000")) continue;
    std::string path;
    absl::CUnescape(absl::StripSuffix(absl::StripPrefix(halves.second, "\""), "\""), &path);
    if (size == "BAD") missing.emplace_back(path, line->substr(0, line->find(' ')));
    if (size != "BAD") tree.submodules.push_back(path);
  }
  RETURN_IF_ERROR(OutputOf(*listing).status());
  std::string revisions = id + "\n";
  for (const auto& [files, other] : trees_) {
    if (other.ok()) absl::StrAppend(&revisions, "^", other->id, "\n");
  }
  RETURN_IF_ERROR(CopyObjects(borrower, revisions, folder_));
  importer.SetTree(id);
  for (const auto& [path, mode] : missing) importer.SetPlaceholder(path, mode);
  tree.lacks_files = !missing.empty();
  return absl::OkStatus();
}

bool Store::Differ(const std::string& a, const std::string& b,
                   absl::FunctionRef<bool(const std::string&, bool)> matters) {
  if (a == b) return false;
  const auto [entry, is_new] = differences_.try_emplace(a + b);
  if (is_new)
    entry->second =
        GitCommand(folder_, /*bare=*/true).Output({"diff-tree", "-r", "-t", "-z", a, b});
  if (!entry->second.ok()) return true;
  // Each path follows ":MODE MODE ID ID STATUS". Links and attributes affect other paths too.
  const std::vector<std::string> words = absl::StrSplit(*entry->second, '\0');
  for (size_t i = 1; i < words.size(); i += 2) {
    const std::string& change = words[i - 1];
    if (change.starts_with(":040000 040000")) continue;
    if (absl::StrContains(change, "120000 ") || words[i].ends_with(".gitattributes") ||
        matters(words[i], !change.ends_with('M')))
      return true;
  }
  return false;
}

}  // namespace muster::sandbox

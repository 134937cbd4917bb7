#include "lib/base/file_tree.h"

#include <algorithm>
#include <deque>
#include <filesystem>
#include <string>
#include <string_view>
#include <system_error>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_split.h"
#include "absl/strings/strip.h"
#include "lib/base/file_io.h"
#include "lib/base/path.h"
#include "lib/base/status_macros.h"

namespace muster {

namespace fs = std::filesystem;

namespace {

using Kind = FileTree::Kind;

constexpr int kMaxLinks = 40;

Kind KindFrom(fs::file_type type) {
  if (type == fs::file_type::regular) return Kind::kFile;
  if (type == fs::file_type::directory) return Kind::kFolder;
  return type == fs::file_type::symlink ? Kind::kLink : Kind::kSpecial;
}

}  // namespace

absl::Status NoSuchFile() { return absl::NotFoundError("No such file or directory"); }

absl::StatusOr<std::string> FileTree::Resolve(const std::string& path) const {
  if (path.starts_with('/')) return path;
  std::string done;
  std::deque<std::string> ahead = absl::StrSplit(path, '/');
  for (int links = 0; !ahead.empty();) {
    const std::string name = ahead.front();
    if (name == ".." && done.empty()) return absl::StrJoin(ahead, "/");
    ahead.pop_front();
    if (name == "..") done = fs::path(done).parent_path();
    if (name.empty() || name == "." || name == "..") continue;
    const std::string next = JoinPath(done, name);
    const absl::StatusOr<Kind> kind = KindOf(next);
    if (!absl::IsNotFound(kind.status())) RETURN_IF_ERROR(kind.status());
    if (kind.value_or(Kind::kFile) != Kind::kLink) {
      done = next;
      continue;
    }
    if (++links > kMaxLinks) return absl::FailedPreconditionError("its links form a loop");
    ASSIGN_OR_RETURN(const std::string target, ContentOf(next, Kind::kLink));
    if (target.starts_with('/')) return JoinPath(target, absl::StrJoin(ahead, "/"));
    const std::vector<std::string> names = absl::StrSplit(target, '/');
    ahead.insert(ahead.begin(), names.begin(), names.end());
  }
  return done;
}

absl::StatusOr<std::string> FileTree::ResolveWithin(const std::string& path) const {
  // The system would stop reading the path there, after all that is checked here.
  if (absl::StrContains(path, '\0')) return NoSuchFile();
  ASSIGN_OR_RETURN(std::string resolved, Resolve(path));
  if (LeadsOut(resolved) || absl::StrContainsIgnoreCase(absl::StrCat("/", resolved, "/"), "/.git/"))
    return absl::PermissionDeniedError("it lies outside the repository's files");
  return resolved;
}

absl::StatusOr<std::string> FileTree::Read(const std::string& path) const {
  ASSIGN_OR_RETURN(const std::string resolved, ResolveWithin(path));
  ASSIGN_OR_RETURN(const Kind kind, KindOf(resolved));
  if (kind != Kind::kFile) return absl::FailedPreconditionError("it is not a regular file");
  return ContentOf(resolved, kind);
}

absl::StatusOr<std::vector<FileTree::Entry>> FileTree::List(const std::string& folder) const {
  ASSIGN_OR_RETURN(const std::string resolved, ResolveWithin(folder));
  absl::StatusOr<std::vector<Entry>> entries = EntriesOf(resolved);
  if (absl::IsNotFound(entries.status())) return std::vector<Entry>();
  if (entries.ok()) std::ranges::sort(*entries, {}, &Entry::name);
  return entries;
}

absl::StatusOr<Kind> DirectoryTree::KindOf(const std::string& path) const {
  std::error_code error;
  const fs::file_type type = fs::symlink_status(absl::StrCat(root_, "/", path), error).type();
  if (type == fs::file_type::not_found) return NoSuchFile();
  if (error) return absl::UnavailableError(error.message());
  return KindFrom(type);
}

absl::StatusOr<std::string> DirectoryTree::ContentOf(const std::string& path, Kind kind) const {
  if (kind != Kind::kLink) return ReadFile(absl::StrCat(root_, "/", path));
  std::error_code error;
  std::string target = fs::read_symlink(absl::StrCat(root_, "/", path), error);
  if (error) return absl::UnavailableError(error.message());
  return target;
}

absl::StatusOr<std::vector<FileTree::Entry>> DirectoryTree::EntriesOf(
    const std::string& folder) const {
  std::vector<Entry> entries;
  std::error_code error;
  for (fs::directory_iterator entry(fs::path(root_) / folder, error), end; !error && entry != end;
       entry.increment(error)) {
    const fs::file_status status = entry->symlink_status(error);
    entries.push_back({entry->path().filename(), KindFrom(status.type()),
                       (status.permissions() & fs::perms::owner_exec) != fs::perms::none});
  }
  if (error == std::errc::no_such_file_or_directory || error == std::errc::not_a_directory)
    return NoSuchFile();
  if (error) return absl::UnavailableError(error.message());
  return entries;
}

absl::StatusOr<Kind> MemoryTree::KindOf(const std::string& path) const {
  if (files_.contains(path)) return Kind::kFile;
  const auto next = files_.lower_bound(path + "/");
  if (path.empty() || (next != files_.end() && next->first.starts_with(path + "/")))
    return Kind::kFolder;
  return NoSuchFile();
}

absl::StatusOr<std::string> MemoryTree::ContentOf(const std::string& path, Kind /*kind*/) const {
  const std::string& content = files_.at(path);
  if (content.size() > kMaxSourceBytes) return FileTooLarge();
  return content;
}

absl::StatusOr<std::vector<FileTree::Entry>> MemoryTree::EntriesOf(
    const std::string& folder) const {
  std::vector<Entry> entries;
  for (const auto& [path, content] : files_) {
    std::string_view rest = path;
    if (!folder.empty() && !absl::ConsumePrefix(&rest, folder + "/")) continue;
    const std::string name(rest.substr(0, rest.find('/')));
    if (entries.empty() || entries.back().name != name)
      entries.push_back({name, name == rest ? Kind::kFile : Kind::kFolder});
  }
  return entries;
}

std::string SubTree::Below(const std::string& path) const { return JoinPath(folder_, path); }

}  // namespace muster

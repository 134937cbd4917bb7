#include "lib/base/file_tree.h"

#include <algorithm>
#include <deque>
#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_split.h"
#include "absl/strings/strip.h"
#include "lib/base/containers.h"
#include "lib/base/path.h"
#include "lib/base/status_macros.h"

namespace muster {

namespace fs = std::filesystem;

namespace {

using Kind = FileTree::Kind;

constexpr int kMaxLinks = 40;

}  // namespace

absl::Status FileTooLarge() {
  return absl::OutOfRangeError(absl::StrCat("it is larger than ", kMaxSourceBytes >> 20, " MiB"));
}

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
  // The system would cut the path at a NUL, and so open a path that was not checked here.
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

absl::StatusOr<FileTree::Kind> OverlayTree::KindOf(const std::string& path) const {
  const absl::StatusOr<Kind> kind = below_->KindOf(path);
  return absl::IsNotFound(kind.status()) ? above_.KindOf(path) : kind;
}

absl::StatusOr<std::string> OverlayTree::ContentOf(const std::string& path, Kind kind) const {
  return kind == Kind::kFile && above_.KindOf(path).ok() ? above_.ContentOf(path, kind)
                                                         : below_->ContentOf(path, kind);
}

absl::StatusOr<std::vector<FileTree::Entry>> OverlayTree::EntriesOf(
    const std::string& folder) const {
  if (absl::IsNotFound(below_->KindOf(folder).status())) return above_.EntriesOf(folder);
  ASSIGN_OR_RETURN(std::vector<Entry> entries, below_->EntriesOf(folder));
  for (const Entry& entry : above_.EntriesOf(folder).value_or(std::vector<Entry>())) {
    if (FindByName(entries, entry.name) == nullptr) entries.push_back(entry);
  }
  return entries;
}

std::string SubTree::Below(const std::string& path) const { return JoinPath(folder_, path); }

namespace {

template <typename Answer>
bool Agree(const absl::StatusOr<Answer>& a, const absl::StatusOr<Answer>& b) {
  return a.ok() ? a == b : absl::IsNotFound(a.status()) && absl::IsNotFound(b.status());
}

}  // namespace

absl::StatusOr<FileTree::Kind> RecordingTree::KindOf(const std::string& path) const {
  const auto [note, is_new] = kinds_.try_emplace(path);
  if (is_new) note->second = files_.KindOf(path);
  return note->second;
}

absl::StatusOr<std::string> RecordingTree::ContentOf(const std::string& path, Kind kind) const {
  const auto [note, is_new] = contents_.try_emplace({path, kind});
  if (is_new) note->second = files_.ContentOf(path, kind);
  return note->second;
}

absl::StatusOr<std::vector<FileTree::Entry>> RecordingTree::EntriesOf(
    const std::string& folder) const {
  const auto [note, is_new] = folders_.try_emplace(folder);
  if (is_new) note->second = files_.EntriesOf(folder);
  return note->second;
}

// Kinds are compared first, so that no path is read through a link in the other tree.
bool RecordingTree::AgreesWith(const FileTree& other) const {
  const auto same_kind = [&](const auto& it) { return Agree(it.second, other.KindOf(it.first)); };
  const auto same_content = [&](const auto& it) {
    return Agree(it.second, other.ContentOf(it.first.first, it.first.second));
  };
  const auto same_entries = [&](const auto& it) {
    return Agree(it.second, other.EntriesOf(it.first));
  };
  return std::ranges::all_of(kinds_, same_kind) && std::ranges::all_of(contents_, same_content) &&
         std::ranges::all_of(folders_, same_entries);
}

}  // namespace muster

#include "lib/checks/file_finder.h"

#include <algorithm>
#include <array>
#include <cstddef>
#include <filesystem>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "absl/strings/strip.h"
#include "lib/base/changes.h"
#include "lib/base/containers.h"
#include "lib/base/file_tree.h"
#include "lib/base/path.h"
#include "lib/base/unicode.h"
#include "lib/base/wording.h"
#include "lib/glob/glob.h"
#include "lib/glob/picomatch.h"
#include "re2/re2.h"

namespace muster::checks {
namespace {

constexpr int kDeepest = 64;

// Returns the entry whose name is most like `name`. A shared extension alone does not count.
std::string SimilarName(std::string_view name, std::span<const FileTree::Entry> entries) {
  const auto stem = [](std::string_view it) { return std::string(it.substr(0, it.find('.', 1))); };
  const std::string like = ClosestSpelling(name, NamesOf(entries));
  return ClosestSpelling(stem(name), std::array{stem(like)}).empty() ? "" : like;
}

}  // namespace

std::string PlainFolderOf(std::string_view pattern) {
  const std::string_view plain = pattern.substr(0, pattern.find_first_of("*?+[{(\\!@"));
  const size_t slash = plain.rfind('/');
  return std::string(plain.substr(0, slash == std::string_view::npos ? 0 : slash));
}

const std::vector<FileTree::Entry>* FileFinder::List(const std::string& folder) {
  const auto [entry, is_new] = folders_.try_emplace(folder);
  if (is_new) {
    if (auto listed = files_.List(folder); listed.ok()) entry->second = *std::move(listed);
  }
  return entry->second ? &*entry->second : nullptr;
}

bool FileFinder::HasSources() {
  const std::vector<FileTree::Entry>* top = List("");
  return top != nullptr && std::ranges::any_of(*top, [](const FileTree::Entry& it) {
           return !it.name.starts_with(".git");
         });
}

bool FileFinder::MayMatch(std::string_view pattern, std::string_view end, Test fits) {
  const std::string folder = PlainFolderOf(absl::StripPrefix(pattern, "./"));
  if (LeadsOut(folder)) return false;
  for (std::filesystem::path above = folder; !above.empty(); above = above.parent_path()) {
    const absl::StatusOr<FileTree::Kind> kind = files_.KindOf(above);
    // A submodule that is not checked out is an empty folder. `x/**` may also match the file x.
    const bool is_empty = kind.value_or(FileTree::Kind::kFile) == FileTree::Kind::kFolder &&
                          List(above) != nullptr && List(above)->empty();
    if (is_empty || (kind.ok() && *kind != FileTree::Kind::kFolder &&
                     (*kind != FileTree::Kind::kFile || fits(above))))
      return true;
  }
  const bool crosses_folders = absl::StrContains(pattern, "**") || absl::StrContains(pattern, '(');
  // A search mostly ends soon. Once one has gone through the whole tree, an index is faster.
  if (whole_ && whole_->complete) {
    // The index cannot narrow `**/name/**` by its start or its end.
    static const LazyRE2 kBelowName = {R"(\*\*/([\w.-]+)/\*\*)"};
    std::string name;
    return (!RE2::FullMatch(pattern, *kBelowName, &name) || whole_->by_name.contains(name)) &&
           whole_->files.AnyOf(folder, end, fits);
  }
  const int levels = crosses_folders
                         ? kDeepest
                         : static_cast<int>(std::ranges::count(pattern.substr(folder.size()), '/'));
  const bool found = Search(folder, levels, fits);
  if (!found && folder.empty()) ListWhole();
  return found;
}

bool FileFinder::Search(const std::string& folder, int levels, Test fits) {
  const std::vector<FileTree::Entry>* entries = List(folder);
  if (entries == nullptr) return true;
  budget_ -= std::ssize(*entries);
  if (budget_ < 0) return true;
  const auto is_folder = [](const FileTree::Entry& it) {
    return it.kind == FileTree::Kind::kFolder;
  };
  return std::ranges::any_of(
             *entries,
             [&](const auto& it) { return !is_folder(it) && fits(JoinPath(folder, it.name)); }) ||
         std::ranges::any_of(*entries, [&](const auto& it) {
           return is_folder(it) && levels > 0 && it.name != ".git" &&
                  Search(JoinPath(folder, it.name), levels - 1, fits);
         });
}

const FileFinder::Whole& FileFinder::ListWhole() {
  if (whole_) return *whole_;
  std::vector<std::string> files;
  const bool gave_up = Search("", kDeepest, [&](const std::string& file) {
    files.push_back(file);
    return false;
  });
  whole_.emplace(!gave_up, PathIndex(std::move(files)));
  for (const auto& [folder, entries] : folders_) {
    if (!entries || gave_up ||
        (!folder.empty() &&
         files_.KindOf(folder).value_or(FileTree::Kind::kLink) != FileTree::Kind::kFolder))
      continue;
    for (const FileTree::Entry& entry : *entries)
      whole_->by_name[entry.name].push_back(JoinPath(folder, entry.name));
  }
  return *whole_;
}

std::vector<std::string> FileFinder::PathsNamed(std::string_view name) {
  const auto found = ListWhole().by_name.find(name);
  return found == whole_->by_name.end() ? std::vector<std::string>() : found->second;
}

bool FileFinder::MayMatchInTrigger(const std::string& pattern) {
  const absl::StatusOr<glob::Glob> glob = glob::Glob::Parse(pattern);
  return glob.ok() &&
         MayMatch(pattern, glob->End(), [&](const std::string& file) { return glob->Fits(file); });
}

bool FileFinder::MayMatchInAction(const std::string& pattern) {
  const auto glob = glob::Picomatch::Parse(pattern, glob::Picomatch::Extglobs::kOn);
  return MayMatch(pattern, glob ? glob->End() : "", [&](const std::string& file) {
    return !glob || (glob::Picomatch::CanJudge(file) && glob->Matches(file));
  });
}

std::vector<std::string> FileFinder::Remedies(const std::string& pattern) {
  std::vector<std::string> remedies = {absl::StrCat(
      absl::StripSuffix(pattern.ends_with("**") ? pattern.substr(0, pattern.size() - 1) : pattern,
                        "/"),
      "/**")};
  if (pattern.starts_with('/')) remedies.push_back(pattern.substr(1));
  if (pattern.ends_with(".yml"))
    remedies.push_back(absl::StrCat(absl::StripSuffix(pattern, "yml"), "yaml"));
  if (pattern.ends_with(".yaml"))
    remedies.push_back(absl::StrCat(absl::StripSuffix(pattern, "yaml"), "yml"));
  if (pattern.starts_with("*.")) remedies.push_back("**/" + pattern);
  if (pattern.ends_with("/*")) remedies.push_back(pattern + "*");
  const std::string folder = PlainFolderOf(pattern);
  if (const size_t star = pattern.find("/*."); star == folder.size())
    remedies.push_back(absl::StrCat(folder, "/**", pattern.substr(star)));
  Append(remedies, WithOtherName(pattern));
  return remedies;
}

// Returns the pattern with its first missing name replaced by a similar name in the same folder,
// or by the only path elsewhere that has that name.
std::vector<std::string> FileFinder::WithOtherName(const std::string& pattern) {
  const std::string plain =
      pattern.find_first_of("*?+[{(") == std::string::npos ? pattern : PlainFolderOf(pattern);
  std::string folder;
  for (const std::string_view name : absl::StrSplit(plain, '/', absl::SkipEmpty())) {
    const std::string path = JoinPath(folder, name);
    const std::vector<FileTree::Entry>* entries = List(folder);
    if (entries == nullptr || !pattern.starts_with(path)) break;
    if (FindByName(*entries, name) != nullptr) {
      folder = path;
      continue;
    }
    std::vector<std::string> others = PathsNamed(name);
    if (others.size() > 1 || !absl::StrContains(pattern, '/')) others.clear();
    const std::string like = SimilarName(name, *entries);
    if (!like.empty() && (absl::StrContains(pattern, '/') || EqualsFolded(like, name)))
      others.push_back(JoinPath(folder, like));
    return Mapped(others, [&](const std::string& it) { return it + pattern.substr(path.size()); });
  }
  return {};
}

}  // namespace muster::checks

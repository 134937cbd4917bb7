#include "lib/checks/file_finder.h"

#include <algorithm>
#include <cstddef>
#include <filesystem>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/strip.h"
#include "lib/base/containers.h"
#include "lib/base/file_tree.h"
#include "lib/base/path.h"

namespace muster::checks {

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

bool FileFinder::MayMatch(std::string_view pattern, Test fits) {
  constexpr int kDeepest = 64;
  const std::string folder = PlainFolderOf(absl::StripPrefix(pattern, "./"));
  if (LeadsOut(folder)) return false;
  for (std::filesystem::path above = folder; !above.empty(); above = above.parent_path()) {
    const absl::StatusOr<FileTree::Kind> kind = files_.KindOf(above);
    // A submodule that is not checked out is an empty folder. `x/**` may also take the file x.
    const bool is_empty = kind.value_or(FileTree::Kind::kFile) == FileTree::Kind::kFolder &&
                          List(above) != nullptr && List(above)->empty();
    if (is_empty || (kind.ok() && *kind != FileTree::Kind::kFolder &&
                     (*kind != FileTree::Kind::kFile || fits(above))))
      return true;
  }
  const bool crosses_folders = absl::StrContains(pattern, "**") || absl::StrContains(pattern, '(');
  return Search(folder,
                crosses_folders
                    ? kDeepest
                    : static_cast<int>(std::ranges::count(pattern.substr(folder.size()), '/')),
                fits);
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

std::vector<std::string> FileFinder::PathsNamed(std::string_view name) {
  constexpr int kDeepest = 8;
  const std::string part = absl::StrCat("/", name, "/");
  std::vector<std::string> paths;
  const bool gave_up = Search("", kDeepest, [&](const std::string& file) {
    const size_t at = absl::StrCat("/", file, "/").find(part);
    if (at != std::string::npos && paths.size() < 3)
      AppendUnique(paths, file.substr(0, at + name.size()));
    return false;
  });
  return gave_up ? std::vector<std::string>() : paths;
}

}  // namespace muster::checks

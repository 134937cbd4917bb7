#include "lib/base/noting_tree.h"

#include <algorithm>
#include <string>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "lib/base/file_tree.h"

namespace muster {
namespace {

template <typename Answer>
bool Agree(const absl::StatusOr<Answer>& a, const absl::StatusOr<Answer>& b) {
  return a.ok() ? a == b : absl::IsNotFound(a.status()) && absl::IsNotFound(b.status());
}

}  // namespace

absl::StatusOr<FileTree::Kind> NotingTree::KindOf(const std::string& path) const {
  const auto [note, is_new] = kinds_.try_emplace(path);
  if (is_new) note->second = files_.KindOf(path);
  return note->second;
}

absl::StatusOr<std::string> NotingTree::ContentOf(const std::string& path, Kind kind) const {
  const auto [note, is_new] = contents_.try_emplace({path, kind});
  if (is_new) note->second = files_.ContentOf(path, kind);
  return note->second;
}

absl::StatusOr<std::vector<FileTree::Entry>> NotingTree::EntriesOf(
    const std::string& folder) const {
  const auto [note, is_new] = folders_.try_emplace(folder);
  if (is_new) note->second = files_.EntriesOf(folder);
  return note->second;
}

// In this order no path is asked for that has a link on its way in the other tree.
bool NotingTree::AgreesWith(const FileTree& other) const {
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

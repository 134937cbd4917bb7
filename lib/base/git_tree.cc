#include "lib/base/git_tree.h"

#include <algorithm>
#include <cstddef>

#include "absl/status/status.h"
#include "absl/strings/match.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "lib/base/file_io.h"
#include "lib/base/status_macros.h"

namespace muster {

absl::StatusOr<std::string> GitTree::Read(const std::string& path) const {
  return ReadObject(path, "blob");
}

absl::StatusOr<std::vector<std::string>> GitTree::List(const std::string& folder) const {
  std::vector<std::string> names;
  const absl::StatusOr<std::string> tree = ReadObject(folder, "tree");
  if (absl::IsNotFound(tree.status())) return names;
  RETURN_IF_ERROR(tree.status());
  // An entry is "MODE NAME", a zero byte and an object id in binary.
  for (std::string_view rest = *tree; !rest.empty();) {
    const std::string_view entry = rest.substr(0, rest.find('\0'));
    const bool file_or_link = entry.starts_with("100") || entry.starts_with("120");
    if (file_or_link) names.emplace_back(entry.substr(entry.find(' ') + 1));
    rest.remove_prefix(std::min(rest.size(), entry.size() + 1 + commit_.size() / 2));
  }
  std::ranges::sort(names);
  return names;
}

absl::StatusOr<std::string> GitTree::ReadObject(const std::string& path,
                                                std::string_view type) const {
  absl::Status missing = absl::NotFoundError("No such file in this revision");
  // git would exit on these, or read them as two requests.
  if (path.starts_with("../") || path.starts_with("./") || absl::StrContains(path, '\n')) {
    return missing;
  }
  RETURN_IF_ERROR(cat_file_->Write(absl::StrCat(commit_, ":", path, "\n")));
  ASSIGN_OR_RETURN(const std::string header, cat_file_->ReadLine());

  // "ID TYPE SIZE" for an object, "PROBLEM SIZE" for a bad link, and otherwise "NAME missing".
  const std::vector<std::string_view> words = absl::StrSplit(header, ' ');
  size_t size = 0;
  if (!absl::SimpleAtoi(words.back(), &size)) return missing;
  if (size > kMaxSourceBytes) {
    for (size_t left = size + 1; left > 0; left -= std::min(left, kMaxSourceBytes)) {
      RETURN_IF_ERROR(cat_file_->Read(std::min(left, kMaxSourceBytes)).status());
    }
    return FileTooLarge();
  }
  ASSIGN_OR_RETURN(std::string content, cat_file_->Read(size + 1));
  if (words.size() != 3 || words[1] != type) return missing;
  content.pop_back();
  return content;
}

}  // namespace muster

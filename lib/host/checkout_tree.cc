#include "lib/host/checkout_tree.h"

#include <algorithm>
#include <cstddef>
#include <mutex>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "absl/strings/strip.h"
#include "lib/base/file_tree.h"
#include "lib/base/path.h"
#include "lib/base/status_macros.h"
#include "lib/host/git_command.h"

namespace muster {
namespace {

constexpr std::string_view kGithubFolder = ".github";

absl::Status LeftOut(const std::string& path) {
  return absl::DataLossError(
      absl::StrCat("this sparse checkout leaves out ", path,
                   "; add it with `git sparse-checkout`, or name a revision"));
}

}  // namespace

const CheckoutTree::Listing& CheckoutTree::ListingFor(const std::string& path) const {
  const bool in_github = path.substr(0, path.find('/')) == kGithubFolder;
  Listing& listing = in_github ? github_ : whole_;
  std::call_once(listing.made, [&] {
    const absl::StatusOr<std::string> output =
        GitCommand(root_, /*bare=*/false)
            .Output({"ls-files", "-t", "-z", "--cached", "--others", "--exclude-standard", "--",
                     std::string(in_github ? kGithubFolder : ".")});
    listing.failed = !output.ok();
    // Each entry is a letter for its status, a space and a path.
    for (const std::string_view entry :
         absl::StrSplit(output.value_or(""), '\0', absl::SkipEmpty())) {
      listing.files.emplace_back(absl::StripSuffix(entry.substr(2), "/"));
      if (entry.starts_with('S')) listing.left_out.push_back(listing.files.back());
    }
    std::ranges::sort(listing.files);
  });
  return listing;
}

bool CheckoutTree::IsListed(const std::string& path) const {
  if (path.empty() || BaseName(path) == ".git") return true;
  const Listing& listing = ListingFor(path);
  if (listing.failed || std::ranges::binary_search(listing.files, path)) return true;
  const auto below = std::ranges::lower_bound(listing.files, path + "/");
  if (below != listing.files.end() && below->starts_with(path + "/")) return true;
  // git lists a submodule as one file, and its own rules say what is ignored in it.
  for (size_t slash = path.find('/'); slash != std::string::npos;
       slash = path.find('/', slash + 1)) {
    const std::string above = path.substr(0, slash);
    if (!std::ranges::binary_search(listing.files, above)) continue;
    const std::scoped_lock lock(mutex_);
    return submodules_.try_emplace(above, JoinPath(root_, above))
        .first->second.IsListed(path.substr(slash + 1));
  }
  return false;
}

absl::StatusOr<FileTree::Kind> CheckoutTree::KindOf(const std::string& path) const {
  const absl::StatusOr<Kind> kind = disk_.KindOf(path);
  if (kind.ok() && *kind != Kind::kSpecial && !IsListed(path))
    return absl::NotFoundError("git ignores it, so it is not part of the repository");
  if (absl::IsNotFound(kind.status()) &&
      std::ranges::binary_search(ListingFor(path).left_out, path))
    return LeftOut(path);
  return kind;
}

absl::StatusOr<std::vector<FileTree::Entry>> CheckoutTree::EntriesOf(
    const std::string& folder) const {
  const std::string prefix = folder.empty() ? "" : folder + "/";
  const std::vector<std::string>& left_out = ListingFor(folder).left_out;
  for (auto file = std::ranges::lower_bound(left_out, prefix);
       file != left_out.end() && file->starts_with(prefix); ++file) {
    if (!disk_.KindOf(file->substr(0, file->find('/', prefix.size()))).ok()) return LeftOut(*file);
  }
  ASSIGN_OR_RETURN(std::vector<Entry> entries, disk_.EntriesOf(folder));
  std::erase_if(entries, [&](const Entry& entry) {
    return entry.kind != Kind::kSpecial && !IsListed(prefix + entry.name);
  });
  return entries;
}

}  // namespace muster

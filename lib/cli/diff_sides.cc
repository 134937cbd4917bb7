#include "lib/cli/diff_sides.h"

#include <algorithm>
#include <filesystem>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <system_error>
#include <utility>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "lib/actions/workflow.h"
#include "lib/base/file_io.h"
#include "lib/base/file_tree.h"
#include "lib/base/git.h"
#include "lib/base/status_macros.h"
#include "lib/base/wording.h"
#include "lib/cli/snapshot.h"

namespace muster::cli {
namespace {

bool IsFile(const std::string& path) {
  std::error_code ignored;
  return std::filesystem::exists(path, ignored) && !IsFolder(path);
}

absl::StatusOr<Snapshot> OpenFolder(const std::string& folder) {
  if (GitRepository::At(folder)) return OpenSnapshot(folder, std::nullopt);
  const std::vector<std::string> names =
      DirectoryTree(folder).List(".").value_or(std::vector<std::string>());
  if (!IsFolder(folder + "/.github") &&
      (IsFolder(folder + "/workflows") || std::ranges::any_of(names, actions::IsWorkflowFile))) {
    return absl::InvalidArgumentError(
        absl::StrCat(Quote(folder), " has no .github in it; name the repository's root"));
  }
  return Snapshot{.files = std::make_unique<DirectoryTree>(folder), .root = folder, .name = folder};
}

// A catalog stands in for the working tree's own, unless there is nothing but catalogs to compare.
absl::StatusOr<Snapshot> OpenCatalog(const std::string& file,
                                     const std::optional<std::string>& repo, bool alone) {
  Snapshot snapshot{.files = std::make_unique<MemoryTree>(MemoryTree::Files())};
  if (!alone) {
    ASSIGN_OR_RETURN(snapshot, OpenSnapshot(repo, std::nullopt));
  }
  snapshot.catalog = file;
  snapshot.name = file;
  return snapshot;
}

absl::StatusOr<Snapshot> OpenSide(const std::string& side, const std::optional<std::string>& repo,
                                  bool only_catalogs) {
  const bool is_repository =
      IsFolder(side + "/.github") || (IsFolder(side) && GitRepository::At(side));
  if (is_repository) return OpenFolder(side);
  if (IsFile(side) && (side.ends_with(".txtpb") || only_catalogs))
    return OpenCatalog(side, repo, only_catalogs && !repo);
  // A branch may share its name with a folder, such as `docs`.
  absl::StatusOr<Snapshot> revision = OpenSnapshot(repo, side);
  if (revision.ok()) return revision;
  if (IsFolder(side)) return OpenFolder(side);
  if (IsFile(side)) return OpenCatalog(side, repo, /*alone=*/false);
  return Prefixed(absl::StrCat(Quote(side), " is no file or folder"), revision.status());
}

absl::StatusOr<Sides> OpenRange(const std::string& range, const std::optional<std::string>& repo) {
  const bool from_merge_base = absl::StrContains(range, "...");
  std::pair<std::string, std::string> ends =
      absl::StrSplit(range, absl::MaxSplits(from_merge_base ? "..." : "..", 1));
  if (ends.first.empty()) ends.first = "HEAD";
  if (ends.second.empty()) ends.second = "HEAD";
  ASSIGN_OR_RETURN(Snapshot head, OpenSnapshot(repo, ends.second));
  if (from_merge_base) {
    ASSIGN_OR_RETURN(ends.first, head.git->MergeBase(ends.first, ends.second));
  }
  ASSIGN_OR_RETURN(Snapshot base, OpenSnapshot(repo, ends.first));
  return Sides{std::move(base), std::move(head)};
}

}  // namespace

absl::StatusOr<Sides> OpenSides(std::span<const std::string> arguments,
                                const std::optional<std::string>& repo) {
  if (arguments.empty() || arguments.size() > 2) {
    return absl::InvalidArgumentError("name a base, and at most a head after it; see --help");
  }
  const std::string& base = arguments[0];
  // No revision has two dots in a row or starts with one, but paths do.
  if (absl::StrContains(base, "..") && !absl::StrContains(base, "../") && !IsFolder(base) &&
      !IsFile(base)) {
    if (arguments.size() > 1)
      return absl::InvalidArgumentError(absl::StrCat(Quote(base), " names both sides already"));
    return OpenRange(base, repo);
  }
  const bool only_catalogs = arguments.size() == 2 && IsFile(base) && IsFile(arguments[1]);
  Sides sides;
  ASSIGN_OR_RETURN(sides.base, OpenSide(base, repo, only_catalogs));
  ASSIGN_OR_RETURN(sides.head, arguments.size() == 2 ? OpenSide(arguments[1], repo, only_catalogs)
                                                     : OpenSnapshot(repo, std::nullopt));
  return sides;
}

}  // namespace muster::cli

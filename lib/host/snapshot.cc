#include "lib/host/snapshot.h"

#include <algorithm>
#include <cstddef>
#include <filesystem>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "absl/strings/ascii.h"
#include "absl/strings/escaping.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "absl/strings/strip.h"
#include "lib/base/changes.h"
#include "lib/base/containers.h"
#include "lib/base/file_tree.h"
#include "lib/base/path.h"
#include "lib/base/status_macros.h"
#include "lib/base/wording.h"
#include "lib/host/file_io.h"
#include "lib/host/git.h"
#include "re2/re2.h"

namespace muster {

namespace fs = std::filesystem;

absl::StatusOr<Snapshot::Place> Snapshot::Locate(const std::string& path) const {
  if (absl::StrContains(path, '\0')) return NoSuchFile();
  ASSIGN_OR_RETURN(std::string resolved, files->Resolve(path));
  if (!LeadsOut(resolved)) return Place{true, std::move(resolved)};
  const std::string top = RealPath(root);
  const std::string on_disk = (fs::path(top) / resolved).lexically_normal();
  if (const std::optional<std::string> back = PathWithin(top, on_disk)) {
    ASSIGN_OR_RETURN(resolved, files->Resolve(*back));
    if (!LeadsOut(resolved)) return Place{true, std::move(resolved)};
  }
  std::string real = RealPath(on_disk);
  const std::optional<std::string> inside = PathWithin(top, real);
  return inside ? Place{true, *inside} : Place{false, std::move(real)};
}

absl::StatusOr<std::string> Snapshot::Read(const Place& place) const {
  return place.inside ? files->Read(place.path) : DirectoryTree("/").Read(place.path.substr(1));
}

absl::StatusOr<Snapshot> OpenSnapshot(const std::optional<std::string>& folder,
                                      const std::optional<std::string>& revision) {
  const std::string start = folder.value_or(".");
  if (!IsFolder(start))
    return absl::NotFoundError(absl::StrCat("there is no folder ", Quote(start)));
  Snapshot snapshot = SnapshotOfFolder(start);
  snapshot.name = folder.value_or("the working tree");
  snapshot.git = GitRepository::At(start);
  if (!snapshot.git && !HasCiOfItsOwn(start)) snapshot.git = GitRepository::Enclosing(start);
  if (revision && !snapshot.git && GitRepository::Enclosing(start)) {
    return absl::InvalidArgumentError(absl::StrCat(
        Quote(RealPath(start)), " has workflows or a catalog of its own, but ", *revision,
        " would be a revision of the whole repository; run this at its root, or name folders"));
  }
  if (revision && !snapshot.git) {
    return absl::InvalidArgumentError(absl::StrCat(
        Quote(start), " is not a git repository, so it has no revision ", Quote(*revision)));
  }
  if (!snapshot.git) return snapshot;
  snapshot.root = snapshot.git->root();
  if (revision || snapshot.git->bare()) {
    snapshot.name = revision.value_or("HEAD");
    snapshot.revision = snapshot.name;
    ASSIGN_OR_RETURN(snapshot.files, snapshot.git->Files(snapshot.name));
  } else {
    snapshot.files = snapshot.git->WorkingTree();
  }
  return snapshot;
}

Snapshot WithUnsaved(Snapshot snapshot, MemoryTree::Files files) {
  for (const auto& [path, bytes] : files) snapshot.unsaved[path] = bytes;
  std::erase_if(files, [](const auto& it) { return LeadsOut(it.first); });
  snapshot.files = std::make_shared<OverlayTree>(snapshot.files, std::move(files));
  return snapshot;
}

Snapshot SnapshotOfFolder(const std::string& folder) {
  return {.files = std::make_shared<DirectoryTree>(folder), .root = folder, .name = folder};
}

Snapshot SnapshotOfFiles(MemoryTree::Files files) {
  return {.files = std::make_shared<MemoryTree>(std::move(files))};
}

bool HasCiOfItsOwn(const std::string& folder) {
  const DirectoryTree files(folder);
  return files.KindOf(std::string(kWorkflowFolder)).ok() ||
         files.KindOf(std::string(kCatalogPath)).ok();
}

namespace {

bool Exists(const Snapshot& snapshot, std::string_view path) {
  return !LeadsOut(path) && snapshot.files->KindOf(std::string(path)).ok();
}

// A name can hold spaces and commas, so those mean a list only if a piece is itself a file.
bool LooksLikeSeveralFiles(const Snapshot& snapshot, std::string_view text) {
  static constexpr LazyRE2 kOtherForm = {
      R"(\*|^\[\s*(\\?["'].*)?\]$|^([MADT]|R\d*|[MADTR][MD]|\?\?) +\S+[./]|\.[A-Za-z]\w*(\\n|["']?[\s,;:|]+)\S*[./])"};
  const std::vector<std::string_view> pieces =
      absl::StrSplit(text, absl::ByAnyChar(" \t,;"), absl::SkipEmpty());
  const auto is_file = [&](std::string_view piece) {
    return Exists(snapshot, piece) &&
           snapshot.files->KindOf(std::string(piece)).value() != FileTree::Kind::kFolder;
  };
  return RE2::PartialMatch(text, *kOtherForm) ||
         (pieces.size() > 1 && std::ranges::any_of(pieces, is_file));
}

absl::StatusOr<std::string> ReadName(const Snapshot& snapshot, std::string_view text) {
  if (Exists(snapshot, text)) return ChangedPath(snapshot, std::string(text));
  text = absl::StripAsciiWhitespace(text);
  // git quotes a name that has unusual characters.
  static constexpr LazyRE2 kQuoted = {R"re("((?:[^"\\]|\\.)+)")re"};
  std::string name;
  if (std::string_view quoted;
      RE2::FullMatch(text, *kQuoted, &quoted) && absl::CUnescape(quoted, &name))
    return ChangedPath(snapshot, name);
  ASSIGN_OR_RETURN(name, ChangedPath(snapshot, std::string(text)));
  if (Exists(snapshot, name) || !LooksLikeSeveralFiles(snapshot, text)) return name;
  return absl::InvalidArgumentError(absl::StrCat(
      Quote(text),
      " looks like a list or a pattern. Name one file on each line, as `git diff --name-only` "
      "does, or put double quotes around it if it is one name"));
}

absl::Status ReadLine(const Snapshot& snapshot, std::string_view line, ChangeKinds& files) {
  // The list may come from files, by $(cat FILE...), which drops the NUL bytes of UTF-16.
  absl::ConsumePrefix(&line, "\uFEFF");
  if (line.starts_with("\xFF\xFE") || line.starts_with("\xFE\xFF"))
    return absl::InvalidArgumentError("this list is in UTF-16; save it as UTF-8");
  if (line.empty()) return absl::OkStatus();
  const std::vector<std::string_view> cells = absl::StrSplit(line, '\t');
  const std::vector<std::optional<ChangeKind>> kinds = KindsOfStatus(cells[0]);
  if (kinds.empty() || cells.size() != kinds.size() + 1) {
    ASSIGN_OR_RETURN(const std::string path, ReadName(snapshot, line));
    files.try_emplace(path, ChangeKind::kModified);
    return absl::OkStatus();
  }
  for (size_t i = 0; i < kinds.size(); ++i) {
    ASSIGN_OR_RETURN(const std::string path, ReadName(snapshot, cells[i + 1]));
    if (kinds[i]) files[path] = *kinds[i];
  }
  return absl::OkStatus();
}

}  // namespace

absl::StatusOr<std::string> ChangedPath(const Snapshot& snapshot, const std::string& given) {
  const auto refuse = [&](std::string_view why) {
    return absl::InvalidArgumentError(absl::StrCat(Quote(given), why));
  };
  const auto exists = [&](const std::string& it) { return snapshot.files->KindOf(it).ok(); };
  std::string path = ResolveBeside("", given);
  // The last name stays as it is, since a link can change too.
  const std::optional<std::string> from_here = PathWithin(
      RealPath(snapshot.root), fs::path(RealPath(fs::path(path).parent_path())) / BaseName(path));
  if (LeadsOut(path) && !from_here) return refuse(" lies outside the repository");
  if (LeadsOut(path) || (from_here && !exists(path) && exists(*from_here))) path = *from_here;
  if (absl::StrContains(path, '\\') && !exists(path))
    return refuse(" has a backslash; write / between folders");
  const auto entries = snapshot.files->List(path);
  const bool is_link =
      snapshot.files->KindOf(path).value_or(FileTree::Kind::kFile) == FileTree::Kind::kLink;
  // A submodule changes as one file. A sparse checkout fails to list a folder that it leaves out.
  const bool is_folder =
      entries.ok() ? !entries->empty() && FindByName(*entries, ".git") == nullptr
                   : absl::IsDataLoss(entries.status()) && snapshot.files->Resolve(path).ok();
  if ((is_folder && !is_link) || BaseName(path).empty())
    return refuse(" is a folder; name the files in it");
  return path;
}

absl::StatusOr<SharedChanges> ChangedFiles(const Snapshot& snapshot,
                                           std::span<const std::string> lists,
                                           const std::optional<std::string>& since) {
  if (lists.empty() && !since) return nullptr;
  if (since && !snapshot.git)
    return absl::InvalidArgumentError("--changed-since needs a git repository");
  SharedChanges from_git = ModifiedFiles({});
  if (since) {
    ASSIGN_OR_RETURN(from_git, snapshot.git->ChangedFiles(*since, snapshot.revision));
  }
  ChangeKinds files = from_git->kinds();
  for (const std::string& list : lists) {
    for (const std::string_view line :
         absl::StrSplit(list, absl::ByAnyChar("\r\n"), absl::SkipWhitespace()))
      RETURN_IF_ERROR(Prefixed("--changed", ReadLine(snapshot, line, files)));
  }
  // A command that fails within $(...) leaves an empty list, and CI would then skip its tests.
  if (files.empty() && !since)
    return absl::InvalidArgumentError(
        "--changed names no file; did the command that lists them fail?");
  return std::make_shared<Changes>(std::move(files), from_git->may_hide_renames());
}

}  // namespace muster

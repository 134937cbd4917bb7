#include "lib/catalog/load.h"

#include <algorithm>
#include <cstddef>
#include <filesystem>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <tuple>
#include <utility>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/container/flat_hash_set.h"
#include "absl/hash/hash.h"
#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "lib/base/containers.h"
#include "lib/base/decode.h"
#include "lib/base/diagnostics.h"
#include "lib/base/file_tree.h"
#include "lib/base/path.h"
#include "lib/base/source.h"
#include "lib/base/spelling_fix.h"
#include "lib/base/status_macros.h"
#include "lib/base/wording.h"
#include "lib/catalog/catalog.h"
#include "lib/catalog/outline.h"
#include "lib/catalog/read_catalog.h"
#include "lib/catalog/resolver.h"
#include "lib/host/file_io.h"
#include "lib/host/snapshot.h"

namespace muster::catalog {
namespace {

// Imports load recursively, so a longer chain could overflow the stack.
constexpr size_t kMaxImportDepth = 100;

// Paths are relative to the snapshot's root, or to the working directory if --catalog is given.
class Loader {
 public:
  explicit Loader(const Snapshot& snapshot)
      : snapshot_(snapshot.catalog ? SnapshotOfFolder(snapshot.root) : snapshot),
        resolver_(mistakes_) {
    if (!snapshot.catalog) return;
    snapshot_.unsaved = snapshot.unsaved;
    named_ = true;
    if (snapshot.git && !snapshot.git->bare()) checkout_ = snapshot.git->WorkingTree();
    path_ = *snapshot.catalog;
    const std::filesystem::path given =
        std::filesystem::path(AbsolutePath(path_)).lexically_normal();
    const std::string parent = RealPath(given.parent_path());
    const std::string root = RealPath(snapshot.root);
    if (!PathWithin(root, given) && !PathWithin(root, parent)) users_folder_ = parent;
  }

  absl::StatusOr<std::shared_ptr<const Catalog>> Load(Diagnostics& diagnostics) && {
    const absl::StatusOr<File> top = Open(path_, /*is_top=*/true);
    if (!named_ && absl::IsNotFound(top.status())) return nullptr;
    if (!top.ok())
      return absl::Status(top.status().code(), Unread(path_, {}, top.status()).message);
    RETURN_IF_ERROR(Import(*top, Location()));
    for (const auto read : {ReadDefinitions, LinkBackends, ReadMatrices, ReadRules, ReadFacts,
                            ReadToolSettings, ReadExpectations}) {
      for (const ParsedFile& file : parsed_) read(*file.message, file.outline, resolver_);
    }
    CheckColumnsAreFilled(resolver_);

    diagnostics.AddAll(parse_errors_);
    std::vector<Diagnostic> mistakes = mistakes_.all();
    std::ranges::stable_sort(mistakes, {}, [&](const Diagnostic& mistake) {
      const Location& at = mistake.location;
      return std::tuple(std::ranges::find(paths_, at.path()), at.begin);
    });
    for (Diagnostic& mistake : mistakes) {
      const auto withheld = withheld_.find(mistake.location.path());
      diagnostics.Add(withheld == withheld_.end() ? std::move(mistake) : withheld->second);
    }
    if (parse_errors_.has_errors() || mistakes_.has_errors()) return nullptr;
    for (Remote& remote : resolver_.catalog().facts.remotes) {
      if (!remote.path.empty()) remote.path = FromRoot(remote.path);
    }
    return std::make_shared<const Catalog>(std::move(resolver_.catalog()));
  }

 private:
  struct File {
    std::string name;
    std::string identity;
    bool quotable = true;  // Errors may quote it: it is in the repository, or beside --catalog.
    std::string bytes;
  };

  std::string FromRoot(const std::string& path) const { return named_ ? AbsolutePath(path) : path; }

  absl::StatusOr<File> Open(const std::string& path, bool is_top = false) const {
    ASSIGN_OR_RETURN(const Snapshot::Place place, snapshot_.Locate(FromRoot(path)));
    // A file that the user names outside the repository may be a pipe.
    const bool users_own = is_top && users_folder_;
    ASSIGN_OR_RETURN(std::string bytes, users_own ? ReadFile(path) : snapshot_.Read(place));
    if (snapshot_.unsaved.contains(path)) bytes = snapshot_.unsaved.at(path);
    const bool is_link = IsLinkToFile(path);
    const bool beside_users =
        users_folder_ && place.path.ends_with(".txtpb") && PathWithin(*users_folder_, place.path);
    const bool is_ignored =
        place.inside && checkout_ != nullptr && !checkout_->KindOf(place.path).ok();
    const bool is_repositorys = place.inside && (!is_ignored || place.path.ends_with(".txtpb"));
    const bool is_named = is_top && named_ && (place.inside || users_own) && !is_link;
    return File{path, place.path, is_repositorys || is_named || beside_users, std::move(bytes)};
  }

  absl::Status Import(const File& file, const Location& imported_at) {
    if (const auto open = std::ranges::find(open_, file.identity, &File::identity);
        open != open_.end()) {
      const std::vector<std::string> cycle = NamesOf(std::span(open, open_.end()));
      mistakes_.Error(imported_at, absl::StrCat("import cycle: ", absl::StrJoin(cycle, " -> "),
                                                " -> ", file.name));
      return absl::OkStatus();
    }
    if (!loaded_.insert(file.identity).second) return absl::OkStatus();
    size_t& digest = resolver_.catalog().digest;
    digest = absl::HashOf(digest, file.name, file.bytes);
    std::optional<ParsedFile> parsed = Parse(file, imported_at);
    if (!parsed) {
      resolver_.ExcuseAllNames();
      return absl::OkStatus();
    }
    open_.push_back({file.name, file.identity});
    for (const Outline& import : parsed->outline.All("imports")) {
      const std::string path = ResolveBeside(file.name, import.text);
      const absl::StatusOr<File> imported = Open(path);
      if (absl::IsDataLoss(imported.status())) return imported.status();
      if (imported.ok()) RETURN_IF_ERROR(Import(*imported, import.location));
      // What looks like an import in a broken file may be part of the mistake.
      if (imported.ok() || !parsed->message) continue;
      mistakes_.Add(Unread(path, import.location, imported.status()));
      resolver_.ExcuseAllNames();
    }
    open_.pop_back();
    paths_.push_back(file.name);
    if (parsed->message) {
      parsed_.push_back(*std::move(parsed));
    } else {
      resolver_.ExcuseNamesIn(parsed->outline);
    }
    return absl::OkStatus();
  }

  std::optional<ParsedFile> Parse(const File& file, const Location& imported_at) {
    if (open_.size() > kMaxImportDepth) {
      mistakes_.Error(imported_at,
                      absl::StrCat("imports nest more than ", kMaxImportDepth, " deep"));
      return std::nullopt;
    }
    if (!file.quotable) {
      const auto& unquoted =
          resolver_.catalog().files.emplace_back(std::make_shared<SourceFile>(file.name, ""));
      withheld_[file.name] = {
          .location = imported_at.known() ? imported_at : Location::WholeFile(*unquoted),
          .message =
              absl::StrCat(Quote(file.name),
                           " is not a valid catalog. It is not part of the repository, so it is "
                           "not quoted; to see its errors, pass its path to --catalog")};
    }
    Diagnostics withheld;
    Diagnostics& errors = file.quotable ? parse_errors_ : withheld;
    const std::shared_ptr<const SourceFile> source = DecodeSource(file.name, file.bytes, errors);
    if (source != nullptr) resolver_.catalog().files.push_back(source);
    if (source == nullptr && file.quotable) return std::nullopt;
    ParsedFile parsed = source == nullptr ? ParsedFile() : ParseFile(*source, errors);
    if (!withheld.has_errors()) return parsed;
    parse_errors_.Add(withheld_[file.name]);
    return std::nullopt;
  }

  Diagnostic Unread(const std::string& path, const Location& at,
                    const absl::Status& failure) const {
    std::vector<std::string> neighbours;
    const auto folder = snapshot_.Locate(FromRoot(path + "/.."));
    if (absl::IsNotFound(failure) && folder.ok() && folder->inside)
      neighbours =
          NamesOf(snapshot_.files->List(folder->path).value_or(std::vector<FileTree::Entry>()));
    const std::string name = BaseName(path);
    return Misspelt({Severity::kError, at,
                     absl::StrCat("cannot read ", Quote(path), ": ", failure.message(),
                                  DidYouMean(name, neighbours))},
                    name, ClosestSpelling(name, neighbours));
  }

  Snapshot snapshot_;
  std::string path_{kCatalogPath};
  bool named_ = false;
  std::shared_ptr<const FileTree>
      checkout_;                             // Tells what git ignores, for a catalog that is named.
  std::optional<std::string> users_folder_;  // Of a catalog that is named outside the repository.
  Diagnostics parse_errors_;
  Diagnostics mistakes_;
  absl::flat_hash_map<std::string, Diagnostic>
      withheld_;  // By path: the error for an unquotable file.
  Resolver resolver_;
  std::vector<File> open_;
  absl::flat_hash_set<std::string> loaded_;
  std::vector<std::string> paths_;  // Imports first.
  std::vector<ParsedFile> parsed_;  // The files that have no syntax error.
};

}  // namespace

absl::StatusOr<std::shared_ptr<const Catalog>> LoadCatalog(const Snapshot& snapshot,
                                                           Diagnostics& diagnostics) {
  return Loader(snapshot).Load(diagnostics);
}

}  // namespace muster::catalog

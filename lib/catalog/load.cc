#include "lib/catalog/load.h"

#include <algorithm>
#include <cstddef>
#include <optional>
#include <span>
#include <string>
#include <tuple>
#include <utility>
#include <vector>

#include "absl/container/flat_hash_set.h"
#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/strings/strip.h"
#include "lib/base/containers.h"
#include "lib/base/decode.h"
#include "lib/base/diagnostics.h"
#include "lib/base/file_tree.h"
#include "lib/base/source.h"
#include "lib/base/wording.h"
#include "lib/catalog/catalog.h"
#include "lib/catalog/outline.h"
#include "lib/catalog/parse.h"
#include "lib/catalog/read_definitions.h"
#include "lib/catalog/read_facts.h"
#include "lib/catalog/read_matrices.h"
#include "lib/catalog/read_rules.h"
#include "lib/catalog/read_upkeep.h"
#include "lib/catalog/resolver.h"

namespace muster::catalog {
namespace {

constexpr size_t kMaxImportDepth = 100;

class Loader {
 public:
  explicit Loader(const FileTree& files) : files_(files), resolver_(mistakes_) {}

  std::optional<Catalog> Load(const std::string& path, Diagnostics& diagnostics) && {
    Import(path, Location());
    for (const auto read :
         {ReadDefinitions, LinkBackends, ReadMatrices, ReadRules, ReadFacts, ReadUpkeep}) {
      for (const ParsedFile& file : parsed_) read(*file.message, file.outline, resolver_);
    }
    CheckColumnsAreFilled(resolver_);

    diagnostics.AddAll(parse_errors_);
    std::vector<Diagnostic> mistakes = mistakes_.all();
    std::ranges::stable_sort(mistakes, {}, [&](const Diagnostic& mistake) {
      const Location& at = mistake.location;
      return std::tuple(std::ranges::find(paths_, at.path()), at.line, at.column);
    });
    for (Diagnostic& mistake : mistakes) diagnostics.Add(std::move(mistake));
    if (parse_errors_.has_errors() || mistakes_.has_errors()) return std::nullopt;
    return std::move(resolver_.catalog());
  }

 private:
  struct OpenFile {
    std::string name;
    std::string identity;
  };

  void Import(const std::string& path, const Location& imported_at) {
    const std::string identity = files_.Identity(path);
    if (const auto open = std::ranges::find(open_, identity, &OpenFile::identity);
        open != open_.end()) {
      const std::vector<std::string> cycle = NamesOf(std::span(open, open_.end()));
      mistakes_.Error(imported_at,
                      absl::StrCat("import cycle: ", absl::StrJoin(cycle, " -> "), " -> ", path));
      return;
    }
    if (!loaded_.insert(identity).second) return;
    const SourceFile* source = Read(path, imported_at);
    if (source == nullptr) {
      resolver_.ExcuseAllNames();
      return;
    }
    ParsedFile file = ParseFile(*source, parse_errors_);
    open_.push_back({path, identity});
    for (const Outline& import : file.outline.All("imports")) {
      const std::string target = ResolveBeside(path, import.text);
      // What looks like an import in a broken file may be part of the mistake.
      if (file.message || files_.Read(target).ok()) Import(target, import.location);
    }
    open_.pop_back();
    paths_.push_back(path);
    if (file.message) {
      parsed_.push_back(std::move(file));
    } else {
      resolver_.ExcuseNamesIn(file.outline);
    }
  }

  const SourceFile* Read(const std::string& path, const Location& imported_at) {
    if (open_.size() > kMaxImportDepth) {
      mistakes_.Error(imported_at,
                      absl::StrCat("imports nest more than ", kMaxImportDepth, " deep"));
      return nullptr;
    }
    const absl::StatusOr<std::string> bytes = files_.Read(path);
    if (bytes.ok()) return DecodeSource(path, *bytes, parse_errors_);
    const std::string folder = ResolveBeside(path, "");
    const std::vector<std::string> neighbours =
        files_.List(std::string(absl::StripSuffix(folder, "/")))
            .value_or(std::vector<std::string>());
    mistakes_.Error(
        imported_at,
        absl::StrCat(
            "cannot read ", Quote(path), ": ", bytes.status().message(),
            absl::IsNotFound(bytes.status()) ? DidYouMean(BaseName(path), neighbours) : ""));
    return nullptr;
  }

  const FileTree& files_;
  Diagnostics parse_errors_;
  Diagnostics mistakes_;
  Resolver resolver_;
  std::vector<OpenFile> open_;
  absl::flat_hash_set<std::string> loaded_;
  std::vector<std::string> paths_;  // Imports first.
  std::vector<ParsedFile> parsed_;  // Those of them that have no parse error.
};

}  // namespace

std::optional<Catalog> LoadCatalog(const FileTree& files, const std::string& path,
                                   Diagnostics& diagnostics) {
  return Loader(files).Load(path, diagnostics);
}

}  // namespace muster::catalog

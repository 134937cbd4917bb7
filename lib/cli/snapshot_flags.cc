#include "lib/cli/snapshot_flags.h"

#include <memory>
#include <optional>
#include <string>
#include <utility>

#include "absl/status/status.h"
#include "absl/strings/str_cat.h"
#include "lib/base/diagnostics.h"
#include "lib/base/file_tree.h"
#include "lib/catalog/catalog.h"
#include "lib/catalog/load.h"
#include "lib/cli/flags.h"
#include "lib/cli/snapshot.h"

namespace muster::cli {

void SnapshotFlags::Declare(Flags& flags, bool with_revision) {
  flags.Heading("Input");
  flags.Text("--repo", "DIR", repo,
             "A checkout, bare repository or plain folder; default: the enclosing checkout");
  if (with_revision)
    flags.Text("--rev", "REV", rev, "Read this git revision, not the working tree");
  flags.Text("--catalog", "FILE", catalog,
             absl::StrCat("Default: the repository's ", catalog::kDefaultPath));
}

std::unique_ptr<catalog::Catalog> SnapshotFlags::LoadCatalog(const Snapshot& snapshot,
                                                             Diagnostics& diagnostics) const {
  const std::string own(catalog::kDefaultPath);
  const std::optional<std::string>& given = snapshot.catalog ? snapshot.catalog : catalog;
  if (!given && absl::IsNotFound(snapshot.files->Read(own).status())) return nullptr;
  std::optional<catalog::Catalog> loaded =
      given ? catalog::LoadCatalog(DirectoryTree("."), *given, diagnostics)
            : catalog::LoadCatalog(*snapshot.files, own, diagnostics);
  return loaded ? std::make_unique<catalog::Catalog>(*std::move(loaded)) : nullptr;
}

}  // namespace muster::cli

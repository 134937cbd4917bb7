#include "lib/cli/required_flags.h"

#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "lib/base/containers.h"
#include "lib/base/source.h"
#include "lib/base/status_macros.h"
#include "lib/catalog/catalog.h"
#include "lib/catalog/facts.h"
#include "lib/cli/flags.h"
#include "lib/host/file_io.h"
#include "lib/required/protection_export.h"

namespace muster::cli {

void RequiredFlags::Declare(Flags& flags) {
  flags.List("--required-check", "NAME", names_, "A check that branch protection requires");
  flags.List("--required-checks-from", "FILE", exports_,
             "GitHub's JSON for a ruleset or a branch's protection");
}

absl::StatusOr<std::vector<catalog::RequiredCheck>> RequiredFlags::Checks(
    const catalog::Catalog& catalog) const {
  std::vector<catalog::RequiredCheck> all = catalog.facts.required_checks;
  for (const std::string& path : exports_) {
    ASSIGN_OR_RETURN(const auto file, ReadSource(path));
    ASSIGN_OR_RETURN(const std::vector<catalog::RequiredCheck> exported,
                     required::ReadProtectionExport(*file));
    Append(all, exported);
  }
  for (const std::string& name : names_) all.push_back({name});

  std::vector<catalog::RequiredCheck> checks;
  for (const catalog::RequiredCheck& check : all) {
    if (FindByName(checks, check.name) == nullptr) checks.push_back(check);
  }
  return checks;
}

}  // namespace muster::cli

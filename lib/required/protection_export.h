// Reads required status checks from the JSON that GitHub exports.

#ifndef MUSTER_LIB_REQUIRED_PROTECTION_EXPORT_H_
#define MUSTER_LIB_REQUIRED_PROTECTION_EXPORT_H_

#include <vector>

#include "absl/status/statusor.h"
#include "lib/base/source.h"
#include "lib/catalog/catalog.h"

namespace muster::required {

// Reads a ruleset, a list of rules or a branch's protection. It leaves out the checks of a ruleset
// that is not active, and those that must come from an app other than GitHub Actions.
absl::StatusOr<std::vector<catalog::RequiredCheck>> ReadProtectionExport(const SourceFile& file);

}  // namespace muster::required

#endif  // MUSTER_LIB_REQUIRED_PROTECTION_EXPORT_H_

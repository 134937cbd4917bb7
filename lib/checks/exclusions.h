// Lists what a repository has excluded or disabled, for `validate --list-excludes`.

#ifndef MUSTER_LIB_CHECKS_EXCLUSIONS_H_
#define MUSTER_LIB_CHECKS_EXCLUSIONS_H_

#include <string>
#include <vector>

#include "lib/base/source.h"
#include "lib/checks/check_context.h"

namespace muster::checks {

// An exclude of the catalog or of a matrix, or a job with `if: false`.
struct Exclusion {
  enum class Kind { kCatalogExclude, kMatrixExclude, kDisabledJob };

  Kind kind = Kind::kCatalogExclude;
  std::string what;
  Location location;
  // For a workflow, these come from the comment beside or above it.
  std::string reason;
  std::string issue;
  std::string expires;
  bool expired = false;
};

std::vector<Exclusion> ListExclusions(const CheckContext& context);

}  // namespace muster::checks

#endif  // MUSTER_LIB_CHECKS_EXCLUSIONS_H_

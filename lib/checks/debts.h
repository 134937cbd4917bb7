#ifndef MUSTER_LIB_CHECKS_DEBTS_H_
#define MUSTER_LIB_CHECKS_DEBTS_H_

#include <string>
#include <vector>

#include "lib/base/source.h"
#include "lib/checks/inspection.h"

namespace muster::checks {

// Something that is switched off.
struct Debt {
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

std::vector<Debt> ListDebts(const Inspection& inspection);

}  // namespace muster::checks

#endif  // MUSTER_LIB_CHECKS_DEBTS_H_

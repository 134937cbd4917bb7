#include "lib/base/diagnostics.h"
#include "lib/checks/check.h"
#include "lib/checks/inspection.h"

namespace muster::checks {
namespace {

void Run(const Inspection& inspection, Diagnostics& found) {
  found.AddAll(inspection.catalog_problems);
}

}  // namespace

const Check kInvalidCatalog = {"invalid-catalog", "The catalog does not load.", Run};

}  // namespace muster::checks

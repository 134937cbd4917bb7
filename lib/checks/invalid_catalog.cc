#include "lib/base/diagnostics.h"
#include "lib/checks/check.h"
#include "lib/checks/subject.h"

namespace muster::checks {
namespace {

void Run(const Subject& subject, Diagnostics& found) { found.AddAll(subject.catalog_problems); }

}  // namespace

const Check kInvalidCatalog = {"invalid-catalog", "The catalog does not load.", Run};

}  // namespace muster::checks

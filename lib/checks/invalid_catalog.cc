#include "lib/checks/check.h"
#include "lib/checks/inspection.h"
#include "lib/checks/sink.h"

namespace muster::checks {
namespace {

void Run(const Inspection& inspection, Sink& found) {
  found.PassOnAll(inspection.catalog_problems);
}

}  // namespace

const Check kInvalidCatalog = {"invalid-catalog", "The catalog does not load.",
                               "Mend the field that the message names. Until then gather fails, "
                               "and the workflows are checked without the catalog.",
                               Run};

}  // namespace muster::checks

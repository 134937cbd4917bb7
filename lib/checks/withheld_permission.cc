#include "lib/base/diagnostics.h"
#include "lib/checks/check.h"
#include "lib/checks/inspection.h"
#include "lib/workflow/workflow.h"

namespace muster::checks {
namespace {

void Run(const Inspection& inspection, Diagnostics& found) {
  for (const workflow::Workflow* workflow : inspection.project.library.Usable())
    found.AddAll(workflow->withheld_permissions);
}

}  // namespace

const Check kWithheldPermission = {
    "withheld-permission", "A called workflow asks for a permission that its caller withholds.",
    Run};

}  // namespace muster::checks

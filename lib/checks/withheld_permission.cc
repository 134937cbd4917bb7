#include "lib/checks/check.h"
#include "lib/checks/inspection.h"
#include "lib/checks/sink.h"
#include "lib/workflow/workflow.h"

namespace muster::checks {
namespace {

void Run(const Inspection& inspection, Sink& found) {
  for (const workflow::Workflow* workflow : inspection.project.library.Usable())
    found.PassOnAll(workflow->withheld_permissions);
}

}  // namespace

const Check kWithheldPermission = {
    "withheld-permission", "A called workflow asks for a permission that its caller withholds.",
    "Grant the permission in the caller's `permissions`, or stop asking for it in the called "
    "workflow.",
    Run};

}  // namespace muster::checks

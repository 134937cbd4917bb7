
#include "lib/checks/check.h"
#include "lib/checks/inspection.h"
#include "lib/checks/sink.h"

namespace muster::checks {
namespace {

void Run(const Inspection& inspection, Sink& found) { found.PassOnAll(inspection.ignore_problems); }

}  // namespace

const Check kUnusedIgnore = {
    "unused-ignore", "A comment that ignores a finding silences nothing, or gives no reason.",
    "Write `# muster: ignore[CHECK] reason` on the finding's line or the one above, and remove it "
    "once the finding is mended.",
    Run};

}  // namespace muster::checks

#include "lib/checks/check.h"
#include "lib/checks/inspection.h"
#include "lib/checks/sink.h"
#include "lib/workflow/library.h"

namespace muster::checks {
namespace {

void Run(const Inspection& inspection, Sink& found) {
  for (const workflow::Library::File& file : inspection.project.library.files())
    found.PassOnErrors(file.problems);
}

}  // namespace

const Check kInvalidWorkflow = {"invalid-workflow", "GitHub would refuse the workflow file.",
                                "Mend the YAML, key or expression that the message names. Until "
                                "then none of the file's jobs run.",
                                Run};

}  // namespace muster::checks

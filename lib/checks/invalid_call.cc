#include "lib/checks/check.h"
#include "lib/checks/inspection.h"
#include "lib/checks/sink.h"
#include "lib/workflow/library.h"

namespace muster::checks {
namespace {

void Run(const Inspection& inspection, Sink& found) {
  for (const workflow::Library::File& file : inspection.project.library.files())
    found.PassOnErrors(file.call_problems);
}

}  // namespace

const Check kInvalidCall = {"invalid-call", "A call does not fit the workflow that it calls.",
                            "Make `uses` name a workflow that has a workflow_call trigger, and "
                            "pass the inputs and secrets that it declares, with their types.",
                            Run};

}  // namespace muster::checks

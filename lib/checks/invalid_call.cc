#include "lib/base/diagnostics.h"
#include "lib/checks/check.h"
#include "lib/checks/inspection.h"
#include "lib/workflow/library.h"

namespace muster::checks {
namespace {

void Run(const Inspection& inspection, Diagnostics& found) {
  for (const workflow::Library::File& file : inspection.project.library.files())
    AddErrors(file.call_problems, found);
}

}  // namespace

const Check kInvalidCall = {"invalid-call", "A call does not fit the workflow that it calls.", Run};

}  // namespace muster::checks

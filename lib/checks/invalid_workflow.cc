#include "lib/base/diagnostics.h"
#include "lib/checks/check.h"
#include "lib/checks/inspection.h"
#include "lib/workflow/library.h"

namespace muster::checks {
namespace {

void Run(const Inspection& inspection, Diagnostics& found) {
  for (const workflow::Library::File& file : inspection.project.library.files())
    AddErrors(file.problems, found);
}

}  // namespace

const Check kInvalidWorkflow = {"invalid-workflow", "GitHub would refuse the workflow file.", Run};

}  // namespace muster::checks

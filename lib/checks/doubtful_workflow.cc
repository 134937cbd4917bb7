#include "lib/base/diagnostics.h"
#include "lib/checks/check.h"
#include "lib/checks/inspection.h"
#include "lib/checks/sink.h"
#include "lib/workflow/library.h"

namespace muster::checks {
namespace {

void Run(const Inspection& inspection, Sink& found) {
  for (const workflow::Library::File& file : inspection.project.library.files()) {
    for (const Diagnostic& problem : file.problems.all()) {
      if (problem.severity != Severity::kError) found.PassOn(problem);
    }
  }
}

}  // namespace

const Check kDoubtfulWorkflow = {
    "doubtful-workflow", "The workflow holds something that GitHub is not known to accept.", Run};

}  // namespace muster::checks

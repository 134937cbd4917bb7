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

const Check kDoubtfulWorkflow = {"doubtful-workflow",
                                 "The workflow holds something that GitHub is not known to accept.",
                                 "Check the spelling against GitHub's documentation. If GitHub has "
                                 "added it since this release, waive the finding.",
                                 Run};

}  // namespace muster::checks

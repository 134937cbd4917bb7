#include "lib/base/diagnostics.h"
#include "lib/checks/check.h"
#include "lib/checks/subject.h"
#include "lib/workflow/library.h"

namespace muster::checks {
namespace {

void Run(const Subject& subject, Diagnostics& found) {
  for (const workflow::Library::File& file : subject.project.library.files()) {
    for (const Diagnostic& problem : file.problems.all()) {
      if (problem.severity != Severity::kError) found.Add(problem);
    }
  }
}

}  // namespace

const Check kDoubtfulWorkflow = {
    "doubtful-workflow", "The workflow holds something that GitHub is not known to accept.", Run};

}  // namespace muster::checks

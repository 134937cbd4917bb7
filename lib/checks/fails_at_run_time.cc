#include "lib/base/diagnostics.h"
#include "lib/checks/check.h"
#include "lib/checks/subject.h"
#include "lib/planner/project.h"

namespace muster::checks {
namespace {

void Run(const Subject& subject, Diagnostics& found) {
  AddErrors(planner::RunProblems(subject.plans), found);
}

}  // namespace

const Check kFailsAtRunTime = {"fails-at-run-time",
                               "A matrix or an expression fails once a run evaluates it.", Run};

}  // namespace muster::checks

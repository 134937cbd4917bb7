#ifndef MUSTER_LIB_STEPS_RUNNER_H_
#define MUSTER_LIB_STEPS_RUNNER_H_

#include <string>
#include <utility>
#include <vector>

#include "lib/expr/evaluate.h"
#include "lib/plan/definition.h"
#include "lib/steps/masks.h"
#include "lib/steps/sandbox_run.h"
#include "lib/steps/workspace.h"

namespace muster::steps {

// For --why: what decided the outputs of known actions, by their names.
using Reasons = std::vector<std::pair<std::string, plan::Reason>>;

struct EvaluatedSteps {
  Reasons reasons;
  std::vector<Mask> masks;
};

// Settles what a job's steps leave behind: each is run if the `sandbox_run` gets that far, and else
// is read, is a known action, or stays unknown. It adds `steps`, `env` and the runner's other
// contexts to the scope.
EvaluatedSteps EvaluateSteps(const RunningJob& running, expr::Scope& scope,
                             SandboxRun* sandbox_run = nullptr);

}  // namespace muster::steps

#endif  // MUSTER_LIB_STEPS_RUNNER_H_

// Walks through a job's steps as a runner would, to work out their outputs, variables and masks.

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

// Each step is run if `sandbox_run` gets that far. Otherwise its script is read, its action is
// modelled, or its results stay unknown. Adds `steps`, `env` and the runner's other contexts to the
// scope.
EvaluatedSteps EvaluateSteps(const RunningJob& running, expr::Scope& scope,
                             SandboxRun* sandbox_run = nullptr);

}  // namespace muster::steps

#endif  // MUSTER_LIB_STEPS_RUNNER_H_

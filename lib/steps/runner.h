#ifndef MUSTER_LIB_STEPS_RUNNER_H_
#define MUSTER_LIB_STEPS_RUNNER_H_

#include <string>
#include <utility>
#include <vector>

#include "lib/expr/evaluate.h"
#include "lib/expr/value.h"
#include "lib/plan/reason.h"
#include "lib/steps/workspace.h"
#include "lib/workflow/workflow.h"

namespace muster::steps {

// A job as its steps see it.
struct JobAtWork {
  const workflow::Workflow& workflow;
  const workflow::JobSpec& job;
  Workspace& workspace;
  expr::Value changed_files;
  bool may_be_on_windows = false;
  bool may_fail = false;  // Otherwise its steps are taken to succeed.
};

// Settles what a job's steps leave behind, without running any: each is read, is a known action, or
// stays unknown. It adds `steps`, `env` and the runner's other contexts to the scope, and returns
// what decided the outputs of known actions, by their names.
std::vector<std::pair<std::string, plan::Reason>> SettleSteps(const JobAtWork& at_work,
                                                              expr::Scope& scope);

}  // namespace muster::steps

#endif  // MUSTER_LIB_STEPS_RUNNER_H_

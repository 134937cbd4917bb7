// Evaluates one workflow in one scenario. This is the entry point of the package.

#ifndef MUSTER_LIB_EVALUATE_RUN_H_
#define MUSTER_LIB_EVALUATE_RUN_H_

#include "lib/evaluate/contexts.h"
#include "lib/evaluate/knowledge.h"
#include "lib/evaluate/memo.h"
#include "lib/plan/job.h"
#include "lib/plan/plan.h"
#include "lib/steps/workspace.h"
#include "lib/workflow/workflow.h"

namespace muster::evaluate {

struct RunSetting {
  const ScenarioContexts& contexts;
  Knowledge& knowledge;
  steps::Workspace& workspace;
  WantedOutputs& wanted_outputs;
  Memo& memo;
  plan::JobStore& store;
  bool explain = false;
  bool reuse = true;  // Whether outcomes are taken from the memo.
};

// Appends the run's jobs to `jobs`. Needed jobs are assumed to succeed. The workflow must be
// usable.
plan::Run EvaluateRun(const workflow::Workflow& workflow, const RunSetting& setting,
                      plan::SharedJobs& jobs);

}  // namespace muster::evaluate

#endif  // MUSTER_LIB_EVALUATE_RUN_H_

#include "lib/actions/run.h"

#include "absl/strings/str_cat.h"
#include "lib/actions/contexts.h"
#include "lib/actions/evaluate_jobs.h"
#include "lib/actions/run_state.h"
#include "lib/actions/triggering.h"
#include "lib/actions/workflow.h"
#include "lib/base/containers.h"
#include "lib/base/source.h"
#include "lib/base/wording.h"
#include "lib/plan/job.h"

namespace muster::actions {

Run EvaluateRun(const Workflow& workflow, const RunSetting& setting, plan::SharedJobs& jobs) {
  Run run{.workflow = &workflow};
  const Trigger* trigger = workflow.On(setting.scenario().event);
  if (trigger == nullptr || (!setting.explain && PlainlyIgnores(*trigger, setting.scenario()))) {
    run.trigger.condition = false;
    if (!setting.explain) return run;
    run.trigger.reason = {absl::StrCat("the workflow does not start: its events are ",
                                       Enumerate(NamesOf(workflow.triggers))),
                          workflow.triggers.empty() ? Location::WholeFile(workflow.path)
                                                    : workflow.triggers.front().location};
    return run;
  }
  const Contexts contexts = setting.contexts.For(workflow, *trigger);
  run.trigger = MatchTrigger(*trigger, setting.scenario(), contexts.github);
  if (run.trigger.condition.is_false()) return run;

  plan::Job start{.workflow = workflow.path, .condition = run.trigger.condition};
  if (setting.explain) start.reasons = {run.trigger.reason};
  run.visits.reserve(2 * workflow.jobs.size());
  RunState state(run, setting, contexts);
  EvaluateJobs(workflow, start, contexts.inputs, state, jobs);
  return run;
}

}  // namespace muster::actions

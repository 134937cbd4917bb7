// Decides whether a scenario passes the filters of a workflow's trigger.

#ifndef MUSTER_LIB_EVALUATE_TRIGGERING_H_
#define MUSTER_LIB_EVALUATE_TRIGGERING_H_

#include "lib/evaluate/contexts.h"
#include "lib/expr/value.h"
#include "lib/glob/glob.h"
#include "lib/plan/definition.h"
#include "lib/plan/scenario.h"
#include "lib/workflow/workflow.h"

namespace muster::evaluate {

// The condition under which the filters pass, and the filter that decided.
struct Triggering {
  expr::Condition condition;
  plan::Reason reason;
};

// Without `explain`, the reason has a location but no text.
Triggering MatchTrigger(const workflow::Trigger& trigger, const ScenarioContexts& contexts,
                        bool explain);

// Returns the condition under which an unknown name matches a pattern. A leading `!` is ignored.
expr::Condition Fits(const expr::Value& name, const glob::Glob& glob);

// Returns whether the scenario is a run of this schedule. With no cron, it matches every schedule.
bool IsOnSchedule(const plan::Scenario& scenario, const workflow::Schedule& schedule);

}  // namespace muster::evaluate

#endif  // MUSTER_LIB_EVALUATE_TRIGGERING_H_

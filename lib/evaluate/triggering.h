#ifndef MUSTER_LIB_EVALUATE_TRIGGERING_H_
#define MUSTER_LIB_EVALUATE_TRIGGERING_H_

#include "lib/evaluate/contexts.h"
#include "lib/expr/value.h"
#include "lib/plan/definition.h"
#include "lib/plan/scenario.h"
#include "lib/workflow/workflow.h"

namespace muster::evaluate {

// Whether an event gets past a trigger's filters, and the one that decided.
struct Triggering {
  expr::Condition condition;
  plan::Reason reason;
};

// The reason has only its place, unless it is to `explain`.
Triggering MatchTrigger(const workflow::Trigger& trigger, const ScenarioContexts& contexts,
                        bool explain);

// Whether a scheduled scenario is this schedule's. One with no cron is every schedule's.
bool IsOnSchedule(const plan::Scenario& scenario, const workflow::Schedule& schedule);

}  // namespace muster::evaluate

#endif  // MUSTER_LIB_EVALUATE_TRIGGERING_H_

#ifndef MUSTER_LIB_ACTIONS_TRIGGERING_H_
#define MUSTER_LIB_ACTIONS_TRIGGERING_H_

#include "lib/actions/workflow.h"
#include "lib/expr/condition.h"
#include "lib/expr/value.h"
#include "lib/plan/reason.h"
#include "lib/plan/scenario.h"

namespace muster::actions {

// Whether an event gets past a trigger's filters, and the one that decided.
struct Triggering {
  expr::Condition condition;
  plan::Reason reason;
};

Triggering MatchTrigger(const Trigger& trigger, const plan::Scenario& scenario,
                        const expr::Value& github);

// True if the scenario's ref or cron alone keeps the workflow from starting. It needs no contexts.
bool PlainlyIgnores(const Trigger& trigger, const plan::Scenario& scenario);

// Whether a scheduled scenario is this schedule's. One with no cron is every schedule's.
bool IsOnSchedule(const plan::Scenario& scenario, const Schedule& schedule);

}  // namespace muster::actions

#endif  // MUSTER_LIB_ACTIONS_TRIGGERING_H_

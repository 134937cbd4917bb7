#ifndef MUSTER_LIB_COST_NARROW_H_
#define MUSTER_LIB_COST_NARROW_H_

#include <span>

#include "lib/history/history.h"
#include "lib/plan/plan.h"

namespace muster::cost {

// Drops the jobs that the records do not ascribe to a workflow that these plans run.
void KeepWorkflows(std::span<const plan::Plan> plans, history::History& history);

}  // namespace muster::cost

#endif  // MUSTER_LIB_COST_NARROW_H_

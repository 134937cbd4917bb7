// The JSON for jobs, scenarios, unknowns and ceilings, which several tools share.

#ifndef MUSTER_LIB_RENDER_JOB_JSON_H_
#define MUSTER_LIB_RENDER_JOB_JSON_H_

#include <span>

#include "lib/base/diagnostics.h"
#include "lib/expr/source.h"
#include "lib/plan/ceiling.h"
#include "lib/plan/job.h"
#include "lib/plan/plan.h"
#include "lib/plan/scenario.h"
#include "lib/render/json.h"

namespace muster::render {

Json JobJson(const plan::Job& job, const plan::Graph& graph);

Json ScenarioJson(const plan::Scenario& scenario);

Json CaveatJson(const Diagnostic& caveat);
Json SourceJson(const expr::Source& source);

// Lists the outputs that were observed by running steps.
Json ObservedJson(std::span<const plan::Plan> plans);

Json CeilingJson(const plan::Ceiling& ceiling);

}  // namespace muster::render

#endif  // MUSTER_LIB_RENDER_JOB_JSON_H_

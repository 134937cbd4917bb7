#ifndef MUSTER_LIB_WORKFLOW_LINKS_H_
#define MUSTER_LIB_WORKFLOW_LINKS_H_

#include <span>
#include <string_view>
#include <vector>

#include "lib/base/diagnostics.h"
#include "lib/plan/plan.h"
#include "lib/workflow/workflow.h"

namespace muster::workflow {

// Whether one entry of `workflow_run.workflows` fits a workflow's name, negated or not.
bool FitsWorkflowName(std::string_view pattern, std::string_view name);

// Whether a run of that name starts a workflow with this trigger.
bool Follows(const Trigger& trigger, std::string_view name);

// The workflows that it follows, and the entries that fit none of them.
std::vector<plan::UpstreamWorkflow> FindUpstreams(const Trigger& trigger,
                                                  std::span<const Workflow* const> workflows);

// What the workflows that `workflow` calls ask for beyond what their callers give. Its calls must
// be linked.
Diagnostics WithheldPermissions(const Workflow& workflow);

}  // namespace muster::workflow

#endif  // MUSTER_LIB_WORKFLOW_LINKS_H_

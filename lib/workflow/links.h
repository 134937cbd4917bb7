// Relates workflows to each other: what `workflow_run` follows, and the permissions of callees.

#ifndef MUSTER_LIB_WORKFLOW_LINKS_H_
#define MUSTER_LIB_WORKFLOW_LINKS_H_

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "lib/base/diagnostics.h"
#include "lib/plan/plan.h"
#include "lib/workflow/workflow.h"

namespace muster::workflow {

// Whether an entry of `workflow_run.workflows` matches a workflow's name. A `!` is ignored.
bool FitsWorkflowName(std::string_view pattern, std::string_view name);

// Whether a run of that name starts a workflow with this trigger.
bool Follows(const Trigger& trigger, std::string_view name);

// Returns the workflows that the trigger follows, and the entries that match none of them.
std::vector<plan::UpstreamWorkflow> FindUpstreams(const Trigger& trigger,
                                                  std::span<const Workflow* const> workflows);

// Returns what `asked` has and `granted` lacks, as in "contents: write" or "read-all".
std::vector<std::string> PermissionsBeyond(const Permissions& asked, const Permissions& granted);

// Reports the permissions that called workflows ask for and their callers do not grant. The calls
// of `workflow` must be linked.
Diagnostics WithheldPermissions(const Workflow& workflow);

}  // namespace muster::workflow

#endif  // MUSTER_LIB_WORKFLOW_LINKS_H_

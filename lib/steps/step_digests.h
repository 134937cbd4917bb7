// Hashes what a job's output depends on, so that diff notices edits behind an unknown output.

#ifndef MUSTER_LIB_STEPS_STEP_DIGESTS_H_
#define MUSTER_LIB_STEPS_STEP_DIGESTS_H_

#include "lib/expr/evaluate.h"
#include "lib/expr/source.h"
#include "lib/steps/workspace.h"
#include "lib/workflow/template.h"
#include "lib/workflow/workflow.h"

namespace muster::steps {

// The digests cover the steps that the output reads, the earlier steps that leave them variables or
// files, the repository's files that all these name, and what they take from `scope`.
expr::InputDigests DigestSteps(const workflow::Binding& output, const RunningJob& running,
                               const expr::Scope& scope);

}  // namespace muster::steps

#endif  // MUSTER_LIB_STEPS_STEP_DIGESTS_H_

#ifndef MUSTER_LIB_STEPS_RUN_OUTPUTS_H_
#define MUSTER_LIB_STEPS_RUN_OUTPUTS_H_

#include <cstddef>
#include <optional>
#include <span>

#include "lib/expr/evaluate.h"
#include "lib/expr/source.h"
#include "lib/expr/value.h"
#include "lib/steps/job_at_work.h"
#include "lib/steps/machine.h"
#include "lib/workflow/workflow.h"

namespace muster::steps {

// The position of the last step of a job that a value rests on, once its steps were read.
std::optional<size_t> DecidingStepOf(const expr::Value& value, const workflow::JobSpec& job);

// Why no run could get through this step, whatever the scenario. Nothing if one might.
std::optional<expr::Doubt> ObstacleTo(size_t step, const workflow::JobSpec& job);

struct RunOutputs {
  Variables believed;  // By the names of the job's outputs.
  expr::Doubt doubt;   // About the others.
  expr::Sources lacked;
};

// Runs a job's first `steps`, and again if that settles one of the `wanted` outputs.
RunOutputs RunSteps(const JobAtWork& at_work, Machine& machine, size_t steps,
                    std::span<const workflow::Binding* const> wanted, const expr::Scope& scope);

}  // namespace muster::steps

#endif  // MUSTER_LIB_STEPS_RUN_OUTPUTS_H_

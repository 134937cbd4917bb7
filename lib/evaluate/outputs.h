#ifndef MUSTER_LIB_EVALUATE_OUTPUTS_H_
#define MUSTER_LIB_EVALUATE_OUTPUTS_H_

#include <memory>
#include <span>
#include <string>

#include "lib/evaluate/needs.h"
#include "lib/evaluate/outcome.h"
#include "lib/evaluate/run_state.h"
#include "lib/expr/evaluate.h"
#include "lib/expr/source.h"
#include "lib/expr/value.h"
#include "lib/plan/job.h"
#include "lib/steps/runner.h"
#include "lib/workflow/workflow.h"

namespace muster::evaluate {

// Gives a job's outputs their values, which are strings. One that rests on what steps do becomes an
// unknown of its own.
class OutputSettler {
 public:
  OutputSettler(OutputSite site, const expr::Condition& reached, RunState& state, Ending& ending)
      : site_(site), reached_(reached), state_(state), ending_(ending) {}

  // For a job with steps. `row` says where it runs.
  void FromSteps(const plan::Job& row, const expr::Scope& scope);

  // For a job that calls a workflow. The scope has the `jobs` context.
  void FromCallee(std::span<const workflow::Binding> declared, const steps::Reasons& reasons,
                  const expr::Scope& scope);

 private:
  void Seal(const std::string& name, expr::Ingredients ingredients,
            std::shared_ptr<const expr::DecidingStep> step);
  void KeepReasons(const steps::Reasons& reasons, const workflow::Binding& output);

  OutputSite site_;
  const expr::Condition& reached_;
  RunState& state_;
  Ending& ending_;
};

}  // namespace muster::evaluate

#endif  // MUSTER_LIB_EVALUATE_OUTPUTS_H_

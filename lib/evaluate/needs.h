#ifndef MUSTER_LIB_EVALUATE_NEEDS_H_
#define MUSTER_LIB_EVALUATE_NEEDS_H_

#include <string_view>

#include "lib/evaluate/outcome.h"
#include "lib/expr/condition.h"
#include "lib/expr/evaluate.h"
#include "lib/expr/source.h"
#include "lib/expr/value.h"
#include "lib/workflow/workflow.h"

namespace muster::evaluate {

// One member of the `needs` or `jobs` context, for a job that ran if `ran` holds.
expr::Value NeedsEntry(const Ending& ending, const expr::Condition& ran);

// The contexts that only a running job has, all unknown.
void AddRunTimeContexts(expr::Scope& scope);

// Where an output comes from.
struct OutputSite {
  const workflow::Workflow& workflow;
  const workflow::JobSpec& job;
  std::string_view job_ids;
};

// An unknown that stands for a job's output.
expr::Value UnknownOutput(const OutputSite& site, std::string_view name,
                          expr::Ingredients ingredients);

// An output as a string. One that rests on steps becomes an unknown of its own, named as users
// know it from `needs`.
expr::Value SealOutput(const OutputSite& site, const workflow::Binding& output,
                       const expr::Value& value, const expr::Scope& scope);

// The outputs of a job that calls a workflow which is not at hand.
expr::Object UnknownOutputs(const OutputSite& site);

}  // namespace muster::evaluate

#endif  // MUSTER_LIB_EVALUATE_NEEDS_H_

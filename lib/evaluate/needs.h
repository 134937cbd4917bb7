#ifndef MUSTER_LIB_EVALUATE_NEEDS_H_
#define MUSTER_LIB_EVALUATE_NEEDS_H_

#include <memory>
#include <string>
#include <string_view>

#include "lib/evaluate/outcome.h"
#include "lib/expr/source.h"
#include "lib/expr/value.h"
#include "lib/workflow/workflow.h"

namespace muster::evaluate {

// One member of the `needs` or `jobs` context, for a job that ran if `ran` holds.
expr::Value NeedsEntry(const Ending& ending, const expr::Condition& ran);

// Where an output comes from.
struct OutputSite {
  const workflow::Workflow& workflow;
  const workflow::JobSpec& job;
  std::string_view job_ids;
};

// A job's output as users know it from `needs`.
std::string OutputName(const OutputSite& site, std::string_view name);

// An unknown that stands for it.
expr::Value UnknownOutput(const OutputSite& site, std::string_view name,
                          expr::Ingredients ingredients,
                          std::shared_ptr<const expr::DecidingStep> step = nullptr);

// What a value rests on. One that no step hides rests on what it is.
expr::Ingredients IngredientsOrValue(const OutputSite& site, std::string_view name,
                                     const expr::Value& value);

// The outputs of a job that calls a workflow which is not at hand, and passes it these inputs.
expr::Object UnknownOutputs(const OutputSite& site, const expr::Object& inputs);

}  // namespace muster::evaluate

#endif  // MUSTER_LIB_EVALUATE_NEEDS_H_

#ifndef MUSTER_LIB_ACTIONS_NEEDS_H_
#define MUSTER_LIB_ACTIONS_NEEDS_H_

#include <optional>
#include <string_view>

#include "lib/actions/workflow.h"
#include "lib/expr/condition.h"
#include "lib/expr/evaluate.h"
#include "lib/expr/value.h"

namespace muster::actions {

// How a job ends, as the jobs after it see that.
struct Ending {
  expr::Condition ran = false;
  expr::Condition failed = false;
  std::optional<expr::Value> assumed_result;
  expr::Object outputs;

  // success() and failure() look at all ancestors, not only at direct needs.
  expr::Condition all_succeeded = false;
  expr::Condition any_failed = false;
};

// One member of the `needs` or `jobs` context, as a job sees it that runs when `viewer` holds.
expr::Value NeedsEntry(const Ending& ending, const expr::Condition& viewer);

// The contexts that only a running job has, all unknown.
void AddRunTimeContexts(expr::Scope& scope);

// Where an output comes from.
struct OutputSite {
  const Workflow& workflow;
  const Job& job;
  std::string_view job_ids;
};

// An unknown that stands for a job's output. `recipe` is whatever computes it.
expr::Value UnknownOutput(const OutputSite& site, std::string_view name, std::string_view recipe);

// An output as a string. One that rests on steps becomes an unknown of its own, named as users
// know it from `needs`.
expr::Value SealOutput(const OutputSite& site, const Binding& output, const expr::Value& value,
                       const expr::Scope& scope);

// The outputs of a job that calls a workflow which is not at hand.
expr::Object UnknownOutputs(const OutputSite& site);

}  // namespace muster::actions

#endif  // MUSTER_LIB_ACTIONS_NEEDS_H_

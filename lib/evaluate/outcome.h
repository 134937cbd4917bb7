#ifndef MUSTER_LIB_EVALUATE_OUTCOME_H_
#define MUSTER_LIB_EVALUATE_OUTCOME_H_

#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "lib/base/diagnostics.h"
#include "lib/expr/source.h"
#include "lib/expr/value.h"
#include "lib/plan/definition.h"
#include "lib/plan/job.h"
#include "lib/workflow/workflow.h"

namespace muster::evaluate {

// How a job ends, as the jobs after it see that.
struct JobResult {
  expr::Condition ran = false;
  expr::Condition failed = false;
  std::optional<expr::Value> assumed_result;
  expr::Object outputs;
  std::vector<std::pair<std::string, plan::Reason>> reasons;  // For outputs, by their names.
  // success() and failure() look at all ancestors, not only at direct needs.
  expr::Condition all_succeeded = false;
  expr::Condition any_failed = false;
};

// All that one job of a workflow comes to, with its rows and what they call.
struct Outcome {
  plan::SharedJobs jobs;
  std::vector<std::shared_ptr<const plan::Visit>> visits;
  std::vector<Diagnostic> problems;
  expr::Sources assumed;  // What the outputs that were assumed would have rested on.
  JobResult job_result;
  int admitted = 0;  // Rows and calls, toward the limit of a run.
};

// One member of the `needs` or `jobs` context, for a job that ran if `ran` holds.
expr::Value NeedsEntry(const JobResult& job_result, const expr::Condition& ran);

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
                          expr::InputDigests input_digests,
                          std::shared_ptr<const expr::DecidingStep> step = nullptr);

// What a value rests on. One that no step hides rests on what it is.
expr::InputDigests InputDigestsOrValue(const OutputSite& site, std::string_view name,
                                       const expr::Value& value);

// The outputs of a job that calls a workflow which is not at hand, and passes it these inputs.
expr::Object UnknownOutputs(const OutputSite& site, const expr::Object& inputs);

}  // namespace muster::evaluate

#endif  // MUSTER_LIB_EVALUATE_OUTCOME_H_

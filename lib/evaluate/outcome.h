// The result of evaluating a job, and how later jobs see it and its outputs.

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
  std::vector<plan::Reason> why_skipped;
  // success() and failure() look at all ancestors, not only at direct needs.
  expr::Condition all_succeeded = false;
  expr::Condition any_failed = false;
};

// Everything that evaluating one job produces, with its rows and what they call.
struct Outcome {
  plan::SharedJobs jobs;
  std::vector<std::shared_ptr<const plan::Visit>> visits;
  std::vector<Diagnostic> problems;
  expr::Sources assumed;  // What the assumed outputs would otherwise depend on.
  expr::Sources observed;
  JobResult job_result;
  int admitted = 0;  // Rows and calls, toward the limit of a run.
};

// Returns a member of the `needs` or `jobs` context, for a job that ran if `ran` holds.
expr::Value NeedsEntry(const JobResult& job_result, const expr::Condition& ran);

// Where an output comes from.
struct OutputSite {
  const workflow::Workflow& workflow;
  const workflow::JobSpec& job;
  std::string_view job_ids;
};

// Returns the name by which users read an output: needs.JOB.outputs.NAME.
std::string OutputName(const OutputSite& site, std::string_view name);

// Returns an unknown that stands for an output.
expr::Value UnknownOutput(const OutputSite& site, std::string_view name,
                          expr::InputDigests input_digests,
                          std::shared_ptr<const expr::DecidingStep> step = nullptr);

// Returns the digests of what steps compute a value from, or else a digest of the value itself.
expr::InputDigests InputDigestsOrValue(const OutputSite& site, std::string_view name,
                                       const expr::Value& value);

// Returns the outputs of a job that passes these inputs to a workflow which is not available.
expr::Object UnknownOutputs(const OutputSite& site, const expr::Object& inputs);

}  // namespace muster::evaluate

#endif  // MUSTER_LIB_EVALUATE_OUTCOME_H_

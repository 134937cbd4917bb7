// Decides from `needs` and `if`, job by job, whether the jobs of one workflow are reached.

#ifndef MUSTER_LIB_EVALUATE_NEEDS_AND_IF_H_
#define MUSTER_LIB_EVALUATE_NEEDS_AND_IF_H_

#include <cstddef>
#include <optional>
#include <span>
#include <utility>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "lib/evaluate/outcome.h"
#include "lib/evaluate/run_state.h"
#include "lib/expr/evaluate.h"
#include "lib/expr/value.h"
#include "lib/plan/definition.h"
#include "lib/plan/job.h"
#include "lib/workflow/workflow.h"

namespace muster::evaluate {

// A job whose needs and `if` have been evaluated, but whose rows have not.
struct PreparedJob {
  plan::Job instance;  // Skipped, or with the condition under which it is reached.
  expr::Scope scope;
  expr::Condition passes;  // Its needs and its `if`.
};

class NeedsAndIfEvaluator {
 public:
  // Each job starts as a copy of `caller`, which holds what the calls above give.
  NeedsAndIfEvaluator(const workflow::Workflow& workflow, const plan::Job& caller,
                      expr::Scope scope, RunState& state)
      : workflow_(workflow),
        caller_(caller),
        scope_(std::move(scope)),
        state_(state),
        job_results_(workflow.jobs.size()) {}

  // The results of all the job's needs must have been recorded.
  PreparedJob Prepare(const workflow::JobSpec& job);

  // Turns the result of the rows, which assumes that the job is reached, into the job's result.
  JobResult Finish(const workflow::JobSpec& job, const PreparedJob& prepared, JobResult rows) const;

  // `job_result` must outlive this.
  void Record(size_t job, const JobResult& job_result) { job_results_[job] = &job_result; }

  // Returns the `needs` or `jobs` context, as seen by a job that runs when `viewer` holds.
  expr::Value ContextOf(std::span<const size_t> jobs, const expr::Condition& viewer) const;

 private:
  // A job's member of `needs`, made once for all the jobs that cannot tell whether it ran.
  struct Entries {
    std::optional<expr::Value> plain;
    std::optional<expr::Value> with_any_result;
  };

  expr::Value NeedsOf(const workflow::JobSpec& job, const expr::Condition& viewer);
  expr::Condition EvaluateWithFailures(const workflow::JobSpec& job, expr::Scope scope,
                                       plan::Job& instance);
  expr::Condition SkippedByAncestor(const workflow::JobSpec& job, const expr::Scope& own);
  expr::Value WithIndirectNeeds(const workflow::JobSpec& job, expr::Value needs) const;
  void Explain(const workflow::JobSpec& job, const expr::Condition& needs_allow,
               const expr::Condition& own, const expr::Scope& scope,
               std::vector<plan::Reason>& reasons) const;
  void ExplainSkippedNeed(const workflow::JobSpec& job, bool needs_decide,
                          std::vector<plan::Reason>& reasons) const;

  const workflow::Workflow& workflow_;
  const plan::Job& caller_;
  expr::Scope scope_;
  RunState& state_;
  std::vector<const JobResult*> job_results_;
  absl::flat_hash_map<size_t, Entries> entries_;
};

}  // namespace muster::evaluate

#endif  // MUSTER_LIB_EVALUATE_NEEDS_AND_IF_H_

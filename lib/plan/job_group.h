// Folds the jobs of a plan into groups, such as one for all rows of a matrix.

#ifndef MUSTER_LIB_PLAN_JOB_GROUP_H_
#define MUSTER_LIB_PLAN_JOB_GROUP_H_

#include <cstddef>
#include <string>
#include <vector>

#include "lib/plan/job.h"
#include "lib/plan/plan.h"

namespace muster::plan {

// Jobs that come from one definition in one workflow. It points into the plan.
struct JobGroup {
  const Job& first() const { return *jobs.front(); }
  // The definition's id, place and needs.
  const Level& level() const { return first().levels[depth - 1]; }

  // Returns the check name without a row's values. A job's id stands for names that differ by row.
  std::string Name() const;

  std::string job_ids;  // "caller/callee"
  size_t depth = 1;     // How many ids that is.
  bool is_matrix = false;
  std::vector<const Job*> jobs;  // Never empty.
  Tally tally;
};

enum class Grouping {
  kByRow,     // Each job is alone.
  kByMatrix,  // The rows of a job are together, through all rows of its callers.
  // A job that calls a workflow has a group too, with all jobs of the call. So groups overlap.
  kByDefinition,
};

// Returns the groups in the order of their first jobs.
std::vector<JobGroup> GroupJobs(const SharedJobs& jobs, Grouping grouping);

}  // namespace muster::plan

#endif  // MUSTER_LIB_PLAN_JOB_GROUP_H_

#ifndef MUSTER_LIB_ACTIONS_MEMO_H_
#define MUSTER_LIB_ACTIONS_MEMO_H_

#include <memory>
#include <string>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "lib/actions/needs.h"
#include "lib/actions/reads.h"
#include "lib/actions/run.h"
#include "lib/actions/run_state.h"
#include "lib/actions/workflow.h"
#include "lib/expr/condition.h"
#include "lib/expr/evaluate.h"
#include "lib/plan/job.h"

namespace muster::actions {

// Most jobs come out the same in many scenarios. This keeps what was evaluated under the values
// that it read, so that the next scenario can take it over. One serves one repository and one set
// of assumptions.
class Memo {
 public:
  // The truth of a top-level job's `if`.
  expr::Condition Gate(const Job& job, const expr::Scope& scope, const expr::Condition& reached,
                       RunState& state);

  // As EvaluateRows, for a top-level job.
  Ending Rows(const Workflow& workflow, const Job& job, const plan::Job& instance,
              const expr::Scope& scope, RunState& state, plan::SharedJobs& jobs);

 private:
  // What a job comes to.
  struct Expansion {
    // Whether it is the same under any condition, but for that condition.
    bool IsUnconditional() const;
    std::unique_ptr<Expansion> Under(const expr::Condition& reached) const;

    plan::SharedJobs jobs;
    std::vector<Visit> visits;
    std::vector<Lock> locks;
    Ending ending;
    int admitted = 0;
  };
  struct OfJob {
    Paths gate_paths;
    Reads row_reads;
    absl::flat_hash_map<std::string, expr::Condition> gates;
    absl::flat_hash_map<std::string, std::unique_ptr<Expansion>> expansions;
  };

  OfJob& Of(const Job& job);

  // Null if what the job comes to cannot be reused.
  const Expansion* Expand(const Workflow& workflow, const Job& job, const plan::Job& instance,
                          const expr::Scope& scope, const RunState& state);

  RowReads row_reads_;
  absl::flat_hash_map<const Job*, std::unique_ptr<OfJob>> jobs_;
};

}  // namespace muster::actions

#endif  // MUSTER_LIB_ACTIONS_MEMO_H_

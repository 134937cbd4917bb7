#ifndef MUSTER_LIB_ACTIONS_RUN_H_
#define MUSTER_LIB_ACTIONS_RUN_H_

#include <memory>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "lib/actions/contexts.h"
#include "lib/actions/matrix.h"
#include "lib/actions/triggering.h"
#include "lib/actions/workflow.h"
#include "lib/base/diagnostics.h"
#include "lib/base/source.h"
#include "lib/expr/condition.h"
#include "lib/expr/evaluate.h"
#include "lib/expr/value.h"
#include "lib/plan/job.h"
#include "lib/plan/reason.h"
#include "lib/plan/scenario.h"

namespace muster::actions {

// Nested matrices multiply, so a run has a limit of its own.
inline constexpr int kMaxJobsPerRun = 100'000;

// What a catalog knows about a row that it fed to a workflow.
struct FedRow {
  plan::CatalogKey key;
  expr::Value values;    // With their places in the catalog as origins.
  bool removed = false;  // Such rows are fed only to explain them.
  std::vector<plan::Reason> reasons;
};

// What the workflow files cannot say.
class Knowledge {
 public:
  virtual ~Knowledge() = default;

  // The outputs to assume for a job of `workflow`. `callee_inputs` are what it passes if it calls
  // another. Errors set `blame`.
  virtual absl::StatusOr<expr::Object> AssumedOutputs(const Workflow& workflow, const Job& job,
                                                      const expr::Scope& scope,
                                                      const expr::Value& callee_inputs,
                                                      Location& blame) = 0;

  // False if AssumedOutputs reads neither the scope nor the inputs.
  virtual bool ComputesOutputs() const = 0;

  // Null for a row that no catalog matrix gave.
  virtual const FedRow* Identify(const expr::Value& row) const = 0;
};

// A job definition, as evaluation came by it.
struct Visit {
  const Workflow* workflow = nullptr;
  const Job* job = nullptr;
  std::string job_ids;  // "caller/callee"
  expr::Condition condition;
  std::shared_ptr<const Matrix> matrix;  // Null if it has none, is skipped or is not known.
  bool matrix_is_unknown = false;
};

// A concurrency group that a run or a job enters.
struct Lock {
  expr::Value group;
  expr::Condition cancels;
  expr::Condition entered;
  std::string job_ids;  // Empty for the workflow's own.
};

// One workflow in one scenario.
struct Run {
  const Workflow* workflow = nullptr;
  Triggering trigger;
  std::vector<plan::Job> absent;  // Those of excluded rows, if explanations were asked for.
  std::vector<Visit> visits;
  std::vector<Lock> locks;  // If the setting asks for them.

  // An error fails the run. A warning would, in a job that may well not be reached.
  Diagnostics problems;
};

class Memo;

struct RunSetting {
  const plan::Scenario& scenario() const { return contexts.scenario(); }

  const ScenarioContexts& contexts;
  Knowledge& knowledge;
  bool explain = false;
  bool keep_locks = false;
  Memo* memo = nullptr;  // Not with `explain`.
};

// Appends the run's jobs to `jobs`. Needed jobs are assumed to succeed. The workflow must be
// usable.
Run EvaluateRun(const Workflow& workflow, const RunSetting& setting, plan::SharedJobs& jobs);

}  // namespace muster::actions

#endif  // MUSTER_LIB_ACTIONS_RUN_H_

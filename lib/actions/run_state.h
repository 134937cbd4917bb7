#ifndef MUSTER_LIB_ACTIONS_RUN_STATE_H_
#define MUSTER_LIB_ACTIONS_RUN_STATE_H_

#include <optional>
#include <string>
#include <utility>

#include "absl/status/status.h"
#include "lib/actions/contexts.h"
#include "lib/actions/run.h"
#include "lib/actions/template.h"
#include "lib/base/source.h"
#include "lib/expr/condition.h"
#include "lib/expr/evaluate.h"
#include "lib/expr/value.h"

namespace muster::actions {

// What all parts of one run's evaluation share.
class RunState {
 public:
  RunState(Run& run, const RunSetting& setting, Contexts contexts)
      : run_(run), setting_(setting), contexts_(std::move(contexts)) {}

  Run& run() { return run_; }
  const RunSetting& setting() const { return setting_; }
  const Contexts& contexts() const { return contexts_; }

  expr::Scope NewScope(const expr::Value& inputs) const;

  // Records the failure of something that is reached when `reached` holds. True if it is an error.
  bool Report(const absl::Status& failure, const Location& blame, const expr::Condition& reached);

  // The value, or else an unknown once the failure has been reported.
  expr::Value Evaluate(const Template& part, const expr::Scope& scope,
                       const expr::Condition& reached);

  void EnterLock(const std::optional<Template>& concurrency, const expr::Scope& scope,
                 const expr::Condition& reached, std::string job_ids);

  // Counts a job toward the run's limit. False, with an error, once that is passed.
  bool Admit(const Location& at);
  // Counts all that another state admitted, unless they would pass the limit.
  bool AdmitAll(int count);
  int admitted() const { return admitted_; }

  // While this is above zero, excluded rows are being explained, and their failures do not count.
  int in_absent_rows = 0;

  // Whether an output was assumed, or a row came from the catalog.
  bool used_knowledge = false;

 private:
  Run& run_;
  const RunSetting& setting_;
  Contexts contexts_;
  int admitted_ = 0;
};

// Stands for a value whose evaluation failed.
expr::Value FailedValue(const absl::Status& failure, const Location& blame);

}  // namespace muster::actions

#endif  // MUSTER_LIB_ACTIONS_RUN_STATE_H_

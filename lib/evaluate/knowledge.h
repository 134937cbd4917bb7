#ifndef MUSTER_LIB_EVALUATE_KNOWLEDGE_H_
#define MUSTER_LIB_EVALUATE_KNOWLEDGE_H_

#include <optional>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "lib/base/changes.h"
#include "lib/base/source.h"
#include "lib/expr/evaluate.h"
#include "lib/expr/value.h"
#include "lib/plan/job.h"
#include "lib/plan/reason.h"
#include "lib/workflow/workflow.h"

namespace muster::evaluate {

// What a catalog knows about a row that it fed to a workflow.
struct FedRow {
  plan::CatalogKey key;
  expr::Value values;    // With their places in the catalog as origins.
  bool removed = false;  // Such rows are fed only to explain them.
  std::vector<plan::Reason> reasons;
};

// What the workflow files cannot say, for one run.
class Knowledge {
 public:
  virtual ~Knowledge() = default;

  // The outputs to assume for a job of `workflow`. `callee_inputs` are what it passes if it calls
  // another. Errors set `blame`.
  virtual absl::StatusOr<expr::Object> AssumedOutputs(const workflow::Workflow& workflow,
                                                      const workflow::JobSpec& job,
                                                      const expr::Scope& scope,
                                                      const expr::Value& callee_inputs,
                                                      Location& blame) = 0;

  // Those of the outputs that the scenario itself gives.
  virtual expr::Object GivenOutputs(const workflow::Workflow& workflow,
                                    const workflow::JobSpec& job) const = 0;

  // Null if they are not known.
  virtual const Changes* ChangedFiles() const = 0;

  virtual std::optional<std::string> AssumedResult(const workflow::JobSpec& job) const = 0;

  // Null for a row that no catalog matrix gave.
  virtual const FedRow* Identify(const expr::Value& row) const = 0;

  // Equal for two that give the same answers in the same scope. It grows as rows are fed.
  virtual const std::string& Key() const = 0;
};

}  // namespace muster::evaluate

#endif  // MUSTER_LIB_EVALUATE_KNOWLEDGE_H_

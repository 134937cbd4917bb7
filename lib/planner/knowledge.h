// Gives evaluation the catalog's feeds and assumptions, and the scenario's, which take precedence.

#ifndef MUSTER_LIB_PLANNER_KNOWLEDGE_H_
#define MUSTER_LIB_PLANNER_KNOWLEDGE_H_

#include <optional>
#include <string>
#include <string_view>

#include "absl/container/node_hash_map.h"
#include "absl/status/statusor.h"
#include "lib/base/changes.h"
#include "lib/base/source.h"
#include "lib/catalog/catalog.h"
#include "lib/catalog/rows.h"
#include "lib/evaluate/knowledge.h"
#include "lib/expr/evaluate.h"
#include "lib/expr/syntax.h"
#include "lib/expr/value.h"
#include "lib/plan/scenario.h"
#include "lib/workflow/workflow.h"

namespace muster::planner {

class CatalogKnowledge final : public evaluate::Knowledge {
 public:
  CatalogKnowledge(const catalog::Catalog& catalog, const plan::Scenario& scenario, bool explain);

  absl::StatusOr<expr::Object> AssumedOutputs(const workflow::Workflow& workflow,
                                              const workflow::JobSpec& job,
                                              const expr::Scope& scope,
                                              const expr::Value& callee_inputs,
                                              Location& blame) override;
  std::optional<std::string> AssumedResult(const workflow::JobSpec& job) const override;

  expr::Object GivenOutputs(const workflow::Workflow& workflow,
                            const workflow::JobSpec& job) const override;
  const Changes* ChangedFiles() const override { return scenario_.changed_files.get(); }

  const std::string& Key() const override { return key_; }
  const evaluate::FedRow* Identify(const expr::Value& row) const override;
  bool HasFedRows() const override { return !fed_rows_.empty(); }

 private:
  // What gather prints.
  struct Gathered {
    expr::Value rows;
    expr::Value count;
  };

  absl::StatusOr<expr::Value> Compute(const expr::Node& expression, const workflow::JobSpec& job,
                                      std::string_view output, expr::Scope scope,
                                      Location& blame) const;
  absl::StatusOr<Gathered> Gather(const catalog::Feed& feed, const std::string& event);
  // The event may be unknown, as when it depends on a label.
  Gathered GatherEachCase(const catalog::Feed& feed, const expr::Value& event);

  const catalog::Catalog& catalog_;
  const plan::Scenario& scenario_;
  bool explain_;
  std::string key_;
  absl::node_hash_map<std::string, evaluate::FedRow> fed_rows_;  // By their canonical text.
};

// Returns whether a feed or an assumption with this `workflow` and `job` applies to a job. Either
// may be empty; with no job, it applies to the jobs that call the workflow.
bool AppliesTo(std::string_view workflow_name, std::string_view job_id,
               const workflow::Workflow& workflow, const workflow::JobSpec& job);

}  // namespace muster::planner

#endif  // MUSTER_LIB_PLANNER_KNOWLEDGE_H_

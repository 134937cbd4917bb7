#ifndef MUSTER_LIB_PLANNER_KNOWLEDGE_H_
#define MUSTER_LIB_PLANNER_KNOWLEDGE_H_

#include <string>
#include <string_view>

#include "absl/container/node_hash_map.h"
#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "lib/actions/run.h"
#include "lib/actions/workflow.h"
#include "lib/base/source.h"
#include "lib/catalog/catalog.h"
#include "lib/catalog/facts.h"
#include "lib/catalog/rows.h"
#include "lib/expr/evaluate.h"
#include "lib/expr/syntax.h"
#include "lib/expr/value.h"
#include "lib/plan/scenario.h"

namespace muster::planner {

// Answers a workflow's evaluation from the catalog's feeds and assumptions, and from the
// scenario's, which win.
class CatalogKnowledge final : public actions::Knowledge {
 public:
  CatalogKnowledge(const catalog::Catalog& catalog, const plan::Scenario& scenario, bool explain)
      : catalog_(catalog), scenario_(scenario), explain_(explain) {}

  absl::StatusOr<expr::Object> AssumedOutputs(const actions::Workflow& workflow,
                                              const actions::Job& job, const expr::Scope& scope,
                                              const expr::Value& callee_inputs,
                                              Location& blame) override;
  bool ComputesOutputs() const override {
    return !catalog_.facts.feeds.empty() || !catalog_.facts.assumptions.empty();
  }
  const actions::FedRow* Identify(const expr::Value& row) const override;

 private:
  absl::StatusOr<expr::Value> Compute(const expr::Node& expression, const actions::Job& job,
                                      std::string_view output, expr::Scope scope,
                                      Location& blame) const;
  absl::Status Feed(const catalog::Feed& feed, const expr::Value& event, expr::Object& outputs);

  const catalog::Catalog& catalog_;
  const plan::Scenario& scenario_;
  bool explain_;
  absl::node_hash_map<std::string, actions::FedRow> fed_rows_;  // By their canonical text.
};

// Whether an entry with this `workflow` and `job`, either of which may be empty, is about a job.
bool SpeaksOf(std::string_view workflow_name, std::string_view job_id,
              const actions::Workflow& workflow, const actions::Job& job);

// A row as a workflow sees it.
expr::Value RowValue(const catalog::Row& row);

}  // namespace muster::planner

#endif  // MUSTER_LIB_PLANNER_KNOWLEDGE_H_

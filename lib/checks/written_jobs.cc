#include "lib/checks/written_jobs.h"

#include <span>
#include <utility>
#include <vector>

#include "absl/status/statusor.h"
#include "lib/base/source.h"
#include "lib/expr/evaluate.h"
#include "lib/expr/syntax.h"
#include "lib/expr/unknown.h"
#include "lib/expr/value.h"
#include "lib/plan/definition.h"
#include "lib/workflow/template.h"
#include "lib/workflow/workflow.h"

namespace muster::checks {
namespace {

void AddReads(const expr::Node& node, const expr::Node* parent, const workflow::Expression& within,
              std::vector<Read>& reads) {
  if (node.PathRoot() != nullptr) {
    reads.push_back({&node, parent, &within, node.Path()});
    return;
  }
  for (const expr::Node& operand : node.operands) AddReads(operand, &node, within, reads);
}

}  // namespace

WrittenJobs::WrittenJobs(std::span<const workflow::Workflow* const> workflows) {
  for (const workflow::Workflow* workflow : workflows) {
    for (const workflow::JobSpec& job : workflow->jobs) {
      positions_[job.definition.get()] = jobs_.size();
      WrittenJob& written = jobs_.emplace_back(workflow, &job);
      for (const workflow::Expression& it : job.expressions)
        AddReads(*it.root, nullptr, it, written.reads);
    }
  }
}

const WrittenJob* WrittenJobs::Of(const plan::Definition& definition) const {
  const auto found = positions_.find(&definition);
  return found == positions_.end() ? nullptr : &jobs_[found->second];
}

expr::Scope UnknownScope() {
  thread_local const expr::Scope scope = [] {
    expr::Scope unknown;
    for (const char* name : {"github", "inputs", "vars", "needs", "matrix", "strategy", "env",
                             "steps", "runner", "job", "secrets"})
      unknown.contexts.Set(name, expr::NewUnknownContext({name}, expr::Unknown::Type::kAny));
    return unknown;
  }();
  return scope;
}

expr::Value ValueIn(const expr::Scope& scope, const workflow::Template& part) {
  Location ignored;
  absl::StatusOr<expr::Value> value = workflow::Evaluate(part, scope, ignored);
  return value.ok() ? *std::move(value) : expr::NewUnknown({"a failure"});
}

}  // namespace muster::checks

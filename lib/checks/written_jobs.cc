#include "lib/checks/written_jobs.h"

#include <span>
#include <vector>

#include "lib/expr/syntax.h"
#include "lib/plan/definition.h"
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

}  // namespace muster::checks

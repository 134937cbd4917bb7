#include "lib/checks/subject.h"

#include <array>
#include <memory>
#include <utility>
#include <vector>

#include "absl/status/statusor.h"
#include "lib/actions/library.h"
#include "lib/actions/run.h"
#include "lib/base/containers.h"
#include "lib/base/snapshot.h"
#include "lib/base/status_macros.h"
#include "lib/catalog/usage.h"
#include "lib/checks/matrix_index.h"
#include "lib/coverage/merge_gate.h"
#include "lib/plan/scenario.h"
#include "lib/planner/project.h"
#include "lib/planner/scenarios.h"

namespace muster::checks {

absl::StatusOr<std::unique_ptr<Subject>> Subject::Of(Request request) {
  auto subject = std::make_unique<Subject>(Subject{std::move(request)});
  const planner::Project& project = subject->project;
  subject->usage = catalog::UsageOf(*project.catalog);

  const std::array projects = {&project};
  std::vector<plan::Scenario> scenarios = planner::OrdinaryScenarios(projects);
  if (subject->usage.complete && subject->usage.most_jobs <= actions::kMaxJobsPerRun) {
    ASSIGN_OR_RETURN(const std::vector<plan::Scenario> of_matrices,
                     planner::MatrixScenarios(projects, {}));
    Append(scenarios, of_matrices);
  }
  Append(scenarios, planner::OpenScenarios(projects));
  for (plan::Scenario& scenario : scenarios) plan::AddSettings(subject->settings, scenario);
  ASSIGN_OR_RETURN(subject->plans, planner::MakePlans(project, scenarios));
  subject->matrices = MatrixIndex(subject->plans);

  if (!subject->required_checks.empty() && !subject->narrowed) {
    ASSIGN_OR_RETURN(subject->gates, coverage::MergeGates::Of(project, subject->settings));
  }
  for (const actions::Library::File& file : project.library.files()) {
    if (!file.path.starts_with(kWorkflowFolder)) subject->remote_files.insert(file.path);
  }
  return subject;
}

}  // namespace muster::checks

#include "lib/api/jobs_tool.h"

#include <array>
#include <memory>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "absl/strings/str_cat.h"
#include "lib/api/inputs.h"
#include "lib/api/project_inputs.h"
#include "lib/base/changes.h"
#include "lib/base/status_macros.h"
#include "lib/host/snapshot.h"
#include "lib/plan/plan.h"
#include "lib/plan/scenario.h"
#include "lib/planner/plans.h"
#include "lib/planner/project.h"
#include "lib/planner/replay.h"
#include "lib/planner/why.h"

namespace muster::api {

absl::StatusOr<std::unique_ptr<JobsResult>> Jobs(const Snapshot& snapshot, JobsOptions options,
                                                 Log& log) {
  ScenarioOptions& asked = options.scenario;
  if (options.why && asked.about_matrices())
    return absl::InvalidArgumentError(
        "--why cannot be used with --matrix or --target-os; use muster-gather --why to explain a "
        "catalog's rows");
  if (options.why && asked.replay)
    return absl::InvalidArgumentError("--why cannot be used with --replay");
  auto result = std::make_unique<JobsResult>();
  ASSIGN_OR_RETURN(result->project, Load(snapshot, options.project, log));
  options.steps.machine.changed_since = asked.changed_since;
  Machines machines(options.steps);
  machines.Equip(result->project, snapshot, log);
  const planner::Project& project = result->project;
  const std::array projects = {&project};
  RETURN_IF_ERROR(planner::CheckWorkflowNames(options.project.workflows, projects));
  ASSIGN_OR_RETURN(std::vector<plan::Scenario> scenarios, asked.Choose(projects, snapshot));
  ASSIGN_OR_RETURN(result->plans,
                   planner::MakePlans(project, scenarios, {.explain = options.with_reasons}));
  if (asked.replay) {
    ASSIGN_OR_RETURN(const plan::Scenario scenario, asked.ToReplay(projects));
    ASSIGN_OR_RETURN(const std::vector<SharedChanges> changes,
                     planner::RecentChanges(snapshot, *asked.replay));
    ASSIGN_OR_RETURN(result->replay, planner::ReplayChanges(project, scenario, changes));
  }

  result->problems = project.library.Problems();
  result->problems.AddAll(plan::Refusals(result->plans));
  result->problems.AddAll(plan::RunProblems(result->plans));
  log.Report(result->problems);
  if (project.library.roots().empty() && !asked.about_matrices())
    log.Say(absl::StrCat("there are no workflows in ", kWorkflowFolder, " of ", snapshot.name));
  if (options.why) {
    ASSIGN_OR_RETURN(result->answers, planner::ExplainJobs(project, scenarios, *options.why));
  } else if (options.with_target && !asked.replay && !asked.about_matrices() && asked.names_one() &&
             scenarios[0].event == plan::kPullRequest) {
    scenarios[0].event = plan::kPullRequestTarget;
    ASSIGN_OR_RETURN(result->of_target, planner::MakePlans(project, scenarios));
  }
  return result;
}

}  // namespace muster::api

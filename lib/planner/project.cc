#include "lib/planner/project.h"

#include <algorithm>
#include <cstddef>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "absl/container/flat_hash_set.h"
#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "absl/strings/str_cat.h"
#include "lib/actions/job_fields.h"
#include "lib/actions/memo.h"
#include "lib/actions/run.h"
#include "lib/actions/workflow.h"
#include "lib/base/containers.h"
#include "lib/base/diagnostics.h"
#include "lib/base/file_tree.h"
#include "lib/base/status_macros.h"
#include "lib/base/wording.h"
#include "lib/catalog/catalog.h"
#include "lib/catalog/occasion.h"
#include "lib/catalog/rows.h"
#include "lib/expr/value.h"
#include "lib/plan/job.h"
#include "lib/plan/scenario.h"
#include "lib/planner/knowledge.h"

namespace muster::planner {
namespace {

absl::StatusOr<std::vector<plan::Job>> MatrixJobs(const catalog::Catalog& catalog,
                                                  const plan::Scenario& scenario) {
  const catalog::Matrix* matrix = FindByName(catalog.matrices, scenario.matrix);
  if (matrix == nullptr || !catalog::CheckSystem(*matrix, scenario.target_os).ok())
    return std::vector<plan::Job>();
  ASSIGN_OR_RETURN(const catalog::Gathered gathered,
                   catalog::GatherRows(catalog, *matrix, {scenario.event, scenario.target_os},
                                       actions::kMaxJobsPerRun));
  if (gathered.count > actions::kMaxJobsPerRun) {
    return absl::OutOfRangeError(
        absl::StrCat(matrix->location.ToString(), ": matrix ", Quote(matrix->name), " has ",
                     gathered.count, " jobs, and Muster lists up to ", actions::kMaxJobsPerRun));
  }
  return Mapped(gathered.rows, [&](const catalog::Row& row) {
    const expr::Value cells = RowValue(row);
    plan::Job job{.levels = {{.job_id = matrix->name,
                              .location = row.location,
                              .row = cells,
                              .catalog_key = row.key}},
                  .name = actions::CheckName(matrix->name, {&cells, 1}),
                  .timeout_minutes = row.timeout_minutes,
                  .timeout_location = row.timeout_location};
    if (!row.runner.empty()) job.runner = row.runner;
    return job;
  });
}

absl::StatusOr<Plan> Evaluate(const Project& project, const plan::Scenario& scenario,
                              Explain explain, actions::Memo* memo) {
  Plan plan{.scenario = scenario};
  if (!scenario.matrix.empty()) {
    ASSIGN_OR_RETURN(plan.jobs, MatrixJobs(*project.catalog, scenario));
    return plan;
  }
  CatalogKnowledge knowledge(*project.catalog, scenario, explain == Explain::kYes);
  const actions::RunSetting setting{scenario, project.repository, knowledge,
                                    explain == Explain::kYes, memo};
  for (const actions::Workflow* workflow : project.library.Usable()) {
    actions::Run run = actions::EvaluateRun(*workflow, setting, plan.jobs);
    if (setting.explain || !run.trigger.condition.is_false()) plan.runs.push_back(std::move(run));
  }
  return plan;
}

}  // namespace

absl::StatusOr<Plan> MakePlan(const Project& project, const plan::Scenario& scenario,
                              Explain explain) {
  return Evaluate(project, scenario, explain, nullptr);
}

absl::StatusOr<std::vector<Plan>> MakePlans(const Project& project,
                                            std::span<const plan::Scenario> scenarios) {
  std::vector<Plan> plans(scenarios.size());
  actions::Memo memo;
  for (size_t i = 0; i < scenarios.size(); ++i) {
    // An assumed result reaches into called workflows, past what the memo looks at.
    const bool assumes_results = std::ranges::any_of(
        scenarios[i].context, [](const auto& it) { return it.first.starts_with("needs."); });
    ASSIGN_OR_RETURN(
        plans[i], Evaluate(project, scenarios[i], Explain::kNo, assumes_results ? nullptr : &memo));
  }
  return plans;
}

Diagnostics RunProblems(std::span<const Plan> plans) {
  Diagnostics problems;
  absl::flat_hash_set<std::string> seen;
  for (const Plan& plan : plans) {
    for (const actions::Run& run : plan.runs) {
      for (Diagnostic problem : run.problems.all()) {
        if (!seen.insert(problem.location.ToString() + problem.message).second) continue;
        const bool elsewhere = problem.location.path() != run.workflow->path;
        absl::StrAppend(&problem.message, " (", elsewhere ? BaseName(run.workflow->path) + " " : "",
                        "on ", plan.scenario.name, ")");
        problems.Add(std::move(problem));
      }
    }
  }
  return problems;
}

}  // namespace muster::planner

#include "lib/planner/project.h"

#include <algorithm>
#include <cstddef>
#include <functional>
#include <iterator>
#include <map>
#include <numeric>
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
#include "lib/base/parallel.h"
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

void AddRun(const Project& project, const actions::Workflow& workflow,
            const plan::Scenario& scenario, Explain explain, actions::Memo* memo, Plan& plan) {
  CatalogKnowledge knowledge(*project.catalog, scenario, explain == Explain::kYes);
  const actions::RunSetting setting{scenario, project.repository, knowledge,
                                    explain == Explain::kYes, memo};
  actions::Run run = actions::EvaluateRun(workflow, setting, plan.jobs);
  if (setting.explain || !run.trigger.condition.is_false()) plan.runs.push_back(std::move(run));
}

// One workflow's part of the plans, by the position of their scenarios.
std::map<size_t, Plan> PartsOf(const Project& project, const actions::Workflow& workflow,
                               std::span<const plan::Scenario> scenarios) {
  std::map<size_t, Plan> parts;
  actions::Memo memo;
  for (size_t i = 0; i < scenarios.size(); ++i) {
    const plan::Scenario& scenario = scenarios[i];
    if (!scenario.matrix.empty() || workflow.On(scenario.event) == nullptr) continue;
    // Assumed outputs and results reach past what the memo looks at.
    const bool assumes =
        !scenario.assumptions.empty() || std::ranges::any_of(scenario.context, [](const auto& it) {
          return it.first.starts_with("needs.");
        });
    Plan part;
    AddRun(project, workflow, scenario, Explain::kNo, assumes ? nullptr : &memo, part);
    if (!part.runs.empty()) parts.emplace(i, std::move(part));
  }
  return parts;
}

}  // namespace

absl::StatusOr<Plan> MakePlan(const Project& project, const plan::Scenario& scenario,
                              Explain explain) {
  Plan plan{.scenario = scenario};
  if (!scenario.matrix.empty()) {
    ASSIGN_OR_RETURN(plan.jobs, MatrixJobs(*project.catalog, scenario));
    return plan;
  }
  for (const actions::Workflow* workflow : project.library.Usable())
    AddRun(project, *workflow, scenario, explain, nullptr, plan);
  return plan;
}

absl::StatusOr<std::vector<Plan>> MakePlans(const Project& project,
                                            std::span<const plan::Scenario> scenarios) {
  const std::vector<const actions::Workflow*> workflows = project.library.Usable();
  // The largest go first, so that no thread is left with one of them at the end.
  std::vector<size_t> order(workflows.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::sort(order, std::greater(), [&](size_t i) { return workflows[i]->jobs.size(); });
  std::vector<std::map<size_t, Plan>> parts(workflows.size());
  ParallelFor(order.size(), [&](size_t i) {
    parts[order[i]] = PartsOf(project, *workflows[order[i]], scenarios);
  });

  std::vector<size_t> sizes(scenarios.size());
  for (const std::map<size_t, Plan>& of_workflow : parts) {
    for (const auto& [i, part] : of_workflow) sizes[i] += part.jobs.size();
  }
  std::vector<Plan> plans(scenarios.size());
  for (size_t i = 0; i < scenarios.size(); ++i) {
    ASSIGN_OR_RETURN(plans[i], scenarios[i].matrix.empty() ? Plan{scenarios[i]}
                                                           : MakePlan(project, scenarios[i]));
    plans[i].jobs.reserve(sizes[i]);
  }
  for (std::map<size_t, Plan>& of_workflow : parts) {
    for (auto& [i, part] : of_workflow) {
      std::ranges::move(part.jobs, std::back_inserter(plans[i].jobs));
      plans[i].runs.push_back(std::move(part.runs.front()));
    }
    of_workflow.clear();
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

#include "lib/planner/project.h"

#include <algorithm>
#include <cstddef>
#include <iterator>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "absl/container/flat_hash_set.h"
#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "absl/strings/str_cat.h"
#include "lib/actions/contexts.h"
#include "lib/actions/job_fields.h"
#include "lib/actions/memo.h"
#include "lib/actions/run.h"
#include "lib/actions/workflow.h"
#include "lib/base/containers.h"
#include "lib/base/diagnostics.h"
#include "lib/base/parallel.h"
#include "lib/base/path.h"
#include "lib/base/status_macros.h"
#include "lib/base/wording.h"
#include "lib/catalog/catalog.h"
#include "lib/catalog/occasion.h"
#include "lib/catalog/rows.h"
#include "lib/expr/value.h"
#include "lib/plan/events.h"
#include "lib/plan/job.h"
#include "lib/plan/scenario.h"
#include "lib/planner/knowledge.h"

namespace muster::planner {
namespace {

absl::StatusOr<plan::SharedJobs> MatrixJobs(const catalog::Catalog& catalog,
                                            const plan::Scenario& scenario) {
  const catalog::Matrix* matrix = FindByName(catalog.matrices, scenario.matrix);
  if (matrix == nullptr || !catalog::CheckSystem(*matrix, scenario.target_os).ok())
    return plan::SharedJobs();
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
    return plan::SharedJob(std::move(job));
  });
}

// One workflow's part of a plan.
struct Part {
  plan::SharedJobs jobs;
  actions::Run run;
};

Part Evaluate(const Project& project, const actions::Workflow& workflow,
              const actions::ScenarioContexts& contexts, bool explain, actions::Memo* memo) {
  const plan::Scenario& scenario = contexts.scenario();
  CatalogKnowledge knowledge(*project.catalog, scenario, explain);
  const actions::RunSetting setting{contexts, knowledge, explain,
                                    FollowsDefaultBranch(scenario, project.repository), memo};
  Part part;
  part.run = actions::EvaluateRun(workflow, setting, part.jobs);
  return part;
}

void Add(Part&& part, Plan& plan) {
  std::ranges::move(part.jobs, std::back_inserter(plan.jobs));
  plan.runs.push_back(std::move(part.run));
}

// Assumed outputs and results reach past what a memo looks at.
bool Assumes(const plan::Scenario& scenario) {
  return !scenario.assumptions.empty() || std::ranges::any_of(scenario.context, [](const auto& it) {
    return it.first.starts_with("needs.");
  });
}

// By the position of their scenarios. Those about a catalog's matrix have no contexts.
using Contexts = std::vector<std::optional<actions::ScenarioContexts>>;
using Parts = std::map<size_t, Part>;

Parts PartsOf(const Project& project, const actions::Workflow& workflow, const Contexts& contexts) {
  Parts parts;
  actions::Memo memo;
  for (size_t i = 0; i < contexts.size(); ++i) {
    if (!contexts[i] || workflow.On(contexts[i]->scenario().event) == nullptr) continue;
    Part part = Evaluate(project, workflow, *contexts[i], /*explain=*/false,
                         Assumes(contexts[i]->scenario()) ? nullptr : &memo);
    if (!part.run.trigger.condition.is_false()) parts.emplace(i, std::move(part));
  }
  return parts;
}

}  // namespace

bool FollowsDefaultBranch(const plan::Scenario& scenario, const actions::Repository& repository) {
  return !scenario.open && (scenario.event == plan::kSchedule ||
                            (scenario.event == plan::kPush &&
                             scenario.ref == plan::FullRef(repository.default_branch)));
}

absl::StatusOr<Plan> MakePlan(const Project& project, const plan::Scenario& scenario,
                              Explain explain) {
  Plan plan{.scenario = scenario};
  if (!scenario.matrix.empty()) {
    ASSIGN_OR_RETURN(plan.jobs, MatrixJobs(*project.catalog, scenario));
    return plan;
  }
  const actions::ScenarioContexts contexts(scenario, project.repository);
  for (const actions::Workflow* workflow : project.library.Usable()) {
    Part part = Evaluate(project, *workflow, contexts, explain == Explain::kYes, nullptr);
    if (explain == Explain::kYes || !part.run.trigger.condition.is_false())
      Add(std::move(part), plan);
  }
  return plan;
}

absl::StatusOr<std::vector<Plan>> MakePlans(const Project& project,
                                            std::span<const plan::Scenario> scenarios) {
  std::vector<Plan> plans(scenarios.size());
  Contexts contexts(scenarios.size());
  for (size_t i = 0; i < scenarios.size(); ++i) {
    if (scenarios[i].matrix.empty()) continue;
    ASSIGN_OR_RETURN(plans[i], MakePlan(project, scenarios[i]));
  }
  ParallelFor(scenarios.size(), [&](size_t i) {
    if (!scenarios[i].matrix.empty()) return;
    plans[i].scenario = scenarios[i];
    contexts[i].emplace(scenarios[i], project.repository);
  });
  const std::vector<const actions::Workflow*> workflows = project.library.Usable();
  std::vector<Parts> parts(workflows.size());
  ParallelFor(Mapped(workflows, [](const auto* workflow) { return workflow->jobs.size(); }),
              [&](size_t i) { parts[i] = PartsOf(project, *workflows[i], contexts); });
  ParallelFor(scenarios.size(), [&](size_t i) {
    for (Parts& of_workflow : parts) {
      if (const auto part = of_workflow.find(i); part != of_workflow.end())
        Add(std::move(part->second), plans[i]);
    }
    contexts[i].reset();
  });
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

#include "lib/planner/plans.h"

#include <algorithm>
#include <atomic>
#include <cstddef>
#include <cstdint>
#include <iterator>
#include <optional>
#include <set>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "absl/container/flat_hash_set.h"
#include "absl/functional/function_ref.h"
#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "absl/strings/str_cat.h"
#include "lib/base/containers.h"
#include "lib/base/diagnostics.h"
#include "lib/base/parallel.h"
#include "lib/base/status_macros.h"
#include "lib/base/wording.h"
#include "lib/catalog/catalog.h"
#include "lib/catalog/expansion.h"
#include "lib/catalog/occasion.h"
#include "lib/catalog/rows.h"
#include "lib/evaluate/contexts.h"
#include "lib/evaluate/memo.h"
#include "lib/evaluate/run.h"
#include "lib/expr/value.h"
#include "lib/plan/job.h"
#include "lib/plan/limits.h"
#include "lib/plan/plan.h"
#include "lib/plan/scenario.h"
#include "lib/planner/cases.h"
#include "lib/planner/knowledge.h"
#include "lib/planner/project.h"
#include "lib/steps/workspace.h"
#include "lib/workflow/job_fields.h"
#include "lib/workflow/workflow.h"

namespace muster::planner {
namespace {

absl::StatusOr<plan::SharedJobs> MatrixJobs(const catalog::Catalog& catalog,
                                            const plan::Scenario& scenario) {
  const catalog::Matrix* matrix = catalog.FindMatrix(scenario.matrix);
  if (matrix == nullptr || !catalog::CheckSystem(*matrix, scenario.target_os).ok())
    return plan::SharedJobs();
  ASSIGN_OR_RETURN(const catalog::Gathered gathered,
                   catalog::GatherRows(catalog, *matrix,
                                       {scenario.event, scenario.target_os, scenario.changed_files},
                                       plan::kMaxJobsPerRun));
  if (gathered.count > plan::kMaxJobsPerRun) {
    return absl::OutOfRangeError(
        absl::StrCat(matrix->location.ToString(), ": matrix ", Quote(matrix->name), " has ",
                     gathered.count, " jobs, and Muster lists up to ", plan::kMaxJobsPerRun));
  }
  return Mapped(gathered.rows, [&](const catalog::Row& row) {
    const expr::Value cells = catalog::RowValue(row);
    plan::Job job{.levels = {{.job_id = matrix->name, .location = row.location, .row = cells}},
                  .name = workflow::CutName(workflow::NameWithValues(matrix->name, {&cells, 1})),
                  .timeout_minutes = row.timeout_minutes,
                  .timeout_location = row.timeout_location};
    job.SetCatalogKey(row.key);
    if (!row.runner.empty()) job.runner = row.runner;
    return plan::SharedJob(std::move(job));
  });
}

absl::Status CheckMatrixSizes(const catalog::Catalog& catalog,
                              std::span<const plan::Scenario> scenarios) {
  std::set<const catalog::Matrix*> matrices;
  for (const plan::Scenario& scenario : scenarios)
    matrices.insert(catalog.FindMatrix(scenario.matrix));
  matrices.erase(nullptr);
  const std::optional<Diagnostic> refusal =
      catalog::RefuseTogether(catalog, std::vector(matrices.begin(), matrices.end()));
  return refusal ? catalog::AsStatus(*refusal) : absl::OkStatus();
}

// One workflow's part of a plan.
struct Part {
  size_t plan = 0;
  plan::SharedJobs jobs;
  plan::Run run;
};

// Evaluates one workflow in any number of scenarios.
class WorkflowPlanner {
 public:
  WorkflowPlanner(const Project& project, const workflow::Workflow& workflow,
                  const PlanOptions& options)
      : project_(project),
        workflow_(workflow),
        options_(options),
        workspace_(*project.files, options.trace),
        demand_(project.machine, options.barred.contains(workflow.path)
                                     ? options.barred.at(workflow.path)
                                     : evaluate::Demand::Barred()) {}

  int64_t evaluated() const { return memo_.evaluated(); }

  Part Plan(const evaluate::ScenarioContexts& contexts) {
    Part part = Evaluate(contexts, nullptr);
    while (WantsMore(part)) {
      memo_ = {};
      part = Evaluate(contexts, nullptr);
    }
    const plan::Scenario& scenario = contexts.scenario();
    if (!scenario.open || !RestsOnCases(part.jobs)) return part;
    absl::flat_hash_set<std::string> reachable;
    for (const plan::Scenario& one : CasesOf(scenario, *workflow_.On(scenario.event))) {
      const plan::Run run = Evaluate({one, project_.repository}, nullptr).run;
      // After a failure, what would have run cannot be told.
      if (run.problems.has_errors()) return part;
      for (const auto& visit : run.visits) reachable.insert(visit->job_ids);
    }
    const bool all_reachable = std::ranges::all_of(
        part.run.visits, [&](const auto& visit) { return reachable.contains(visit->job_ids); });
    return all_reachable ? std::move(part) : Evaluate(contexts, &reachable);
  }

 private:
  // Steps are run only for an unknown that some job rests on.
  bool WantsMore(const Part& part) {
    if (demand_.machine() == nullptr) return false;
    for (const plan::Job& job : part.jobs) demand_.Want(job.Unknowns());
    return demand_.Grew();
  }

  Part Evaluate(const evaluate::ScenarioContexts& contexts,
                const absl::flat_hash_set<std::string>* reachable) {
    CatalogKnowledge knowledge(*project_.catalog, contexts.scenario(), options_.explain);
    Part part;
    part.run = evaluate::EvaluateRun(workflow_,
                                     {contexts, knowledge, workspace_, demand_, memo_,
                                      options_.explain, options_.reuse, reachable},
                                     part.jobs);
    return part;
  }

  const Project& project_;
  const workflow::Workflow& workflow_;
  const PlanOptions& options_;
  steps::Workspace workspace_;
  evaluate::Demand demand_;
  evaluate::Memo memo_;
};

// Counts jobs over all threads, so that they stop as soon as there are too many.
class Budget {
 public:
  void Spend(int64_t listed, int64_t evaluated) {
    listed_ += listed;
    evaluated_ += evaluated;
  }

  bool spent() const {
    return listed_ > plan::kMaxJobsListed || evaluated_ > plan::kMaxJobsEvaluated;
  }

  absl::Status status() const {
    if (!spent()) return absl::OkStatus();
    return absl::OutOfRangeError(
        absl::StrCat("these scenarios have more jobs than Muster plans at once; the limit is ",
                     plan::kMaxJobsListed, ", of which ", plan::kMaxJobsEvaluated,
                     " may differ. Narrow them with --workflow or --event"));
  }

 private:
  std::atomic<int64_t> listed_ = 0;
  std::atomic<int64_t> evaluated_ = 0;
};

// By the position of their scenarios. Those about a catalog's matrix have none.
using Contexts = std::vector<std::optional<evaluate::ScenarioContexts>>;

std::vector<Part> PartsOf(const Project& project, const workflow::Workflow& workflow,
                          const Contexts& contexts, const PlanOptions& options, Budget& budget) {
  std::vector<Part> parts;
  WorkflowPlanner planner(project, workflow, options);
  for (size_t i = 0; i < contexts.size() && !budget.spent(); ++i) {
    if (!contexts[i] || (!options.explain && workflow.On(contexts[i]->scenario().event) == nullptr))
      continue;
    const int64_t before = planner.evaluated();
    Part part = planner.Plan(*contexts[i]);
    if (!options.explain && part.run.starts.is_false()) continue;
    budget.Spend(std::ssize(part.jobs), planner.evaluated() - before);
    parts.emplace_back(std::move(part)).plan = i;
  }
  return parts;
}

void Join(std::span<Part* const> parts, plan::Plan& plan) {
  size_t jobs = plan.jobs.size();
  for (const Part* part : parts) jobs += part->jobs.size();
  plan.jobs.reserve(jobs);
  plan.runs.reserve(parts.size());
  for (Part* part : parts) {
    plan::SharedJobs own = std::move(part->jobs);
    std::ranges::move(own, std::back_inserter(plan.jobs));
    plan.runs.push_back(std::move(part->run));
  }
}

}  // namespace

absl::StatusOr<std::vector<plan::Plan>> MakePlans(const Project& project,
                                                  std::span<const plan::Scenario> scenarios,
                                                  const PlanOptions& options) {
  const auto for_each = [&](const std::vector<size_t>& sizes,
                            absl::FunctionRef<void(size_t)> work) {
    if (options.in_parallel) ParallelFor(sizes, work);
    for (size_t i = 0; i < sizes.size() && !options.in_parallel; ++i) work(i);
  };
  RETURN_IF_ERROR(CheckMatrixSizes(*project.catalog, scenarios));
  Budget budget;
  const std::vector<plan::BrokenFile> broken = project.library.Broken();
  std::vector<plan::Plan> plans = Mapped(scenarios, [&](const plan::Scenario& it) {
    return plan::Plan{.scenario = it, .broken = broken};
  });
  for (plan::Plan& plan : plans) {
    if (plan.scenario.matrix.empty()) continue;
    ASSIGN_OR_RETURN(plan.jobs, MatrixJobs(*project.catalog, plan.scenario));
    budget.Spend(std::ssize(plan.jobs), std::ssize(plan.jobs));
    RETURN_IF_ERROR(budget.status());
  }
  Contexts contexts(scenarios.size());
  for_each(std::vector<size_t>(scenarios.size()), [&](size_t i) {
    if (scenarios[i].matrix.empty()) contexts[i].emplace(scenarios[i], project.repository);
  });
  const std::vector<const workflow::Workflow*> workflows = project.library.Usable();
  std::vector<std::vector<Part>> by_workflow(workflows.size());
  for_each(Mapped(workflows, [](const auto* workflow) { return workflow->jobs.size(); }),
           [&](size_t i) {
             by_workflow[i] = PartsOf(project, *workflows[i], contexts, options, budget);
           });
  RETURN_IF_ERROR(budget.status());
  std::vector<std::vector<Part*>> by_plan(plans.size());
  for (std::vector<Part>& parts : by_workflow) {
    for (Part& part : parts) by_plan[part.plan].push_back(&part);
  }
  for_each(Mapped(by_plan, &std::vector<Part*>::size), [&](size_t i) {
    Join(by_plan[i], plans[i]);
    contexts[i].reset();
  });
  return plans;
}

}  // namespace muster::planner

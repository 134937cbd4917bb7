#include "lib/planner/plans.h"

#include <array>
#include <cstddef>
#include <deque>
#include <memory>
#include <optional>
#include <set>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "absl/functional/function_ref.h"
#include "absl/hash/hash.h"
#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "absl/strings/str_cat.h"
#include "lib/base/containers.h"
#include "lib/base/diagnostics.h"
#include "lib/base/file_tree.h"
#include "lib/base/groups.h"
#include "lib/base/noting_tree.h"
#include "lib/base/status_macros.h"
#include "lib/base/wording.h"
#include "lib/catalog/catalog.h"
#include "lib/catalog/expansion.h"
#include "lib/catalog/occasion.h"
#include "lib/catalog/rows.h"
#include "lib/evaluate/contexts.h"
#include "lib/expr/value.h"
#include "lib/host/parallel.h"
#include "lib/plan/job.h"
#include "lib/plan/limits.h"
#include "lib/plan/plan.h"
#include "lib/plan/scenario.h"
#include "lib/planner/parts.h"
#include "lib/planner/project.h"
#include "lib/workflow/job_fields.h"
#include "lib/workflow/library.h"
#include "lib/workflow/workflow.h"

namespace muster::planner {
namespace {

absl::StatusOr<plan::SharedJobs> MatrixJobs(const catalog::Catalog& catalog,
                                            const plan::Scenario& scenario, plan::JobStore& store) {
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
    return plan::SharedJob(store.emplace_back(std::move(job)));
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

void Join(std::span<Part* const> parts, plan::Plan& plan) {
  size_t jobs = plan.jobs.size();
  for (const Part* part : parts) jobs += part->jobs.size();
  plan.jobs.reserve(jobs);
  plan.runs.reserve(parts.size());
  for (Part* part : parts) {
    Append(plan.jobs, std::exchange(part->jobs, {}));
    plan.runs.push_back(std::move(part->run));
  }
}

void ForEach(const std::vector<size_t>& sizes, const PlanOptions& options,
             absl::FunctionRef<void(size_t)> work) {
  if (options.in_parallel) ParallelFor(sizes, work);
  for (size_t i = 0; i < sizes.size() && !options.in_parallel; ++i) work(i);
}

// One for each workflow and for each plan of a catalog's matrix, so that no two threads share one.
using Stores = std::deque<plan::JobStore>;

// One project's plans, while they are made.
struct Draft {
  const Project* project = nullptr;
  std::vector<plan::Plan> plans;
  Contexts contexts{std::span<const plan::Scenario>()};
  Budget budget;
  std::vector<std::vector<Part>> by_root;
};

// Leaves only the workflows to be evaluated.
absl::Status Start(const Project& project, std::span<const plan::Scenario> scenarios,
                   const PlanOptions& options, const std::shared_ptr<Stores>& stores,
                   Draft& draft) {
  RETURN_IF_ERROR(CheckMatrixSizes(*project.catalog, scenarios));
  draft.project = &project;
  const std::vector<plan::BrokenFile> broken = project.library.Broken();
  for (const plan::Scenario& scenario : scenarios) {
    plan::Plan& plan = draft.plans.emplace_back(
        plan::Plan{.scenario = scenario, .broken = broken, .stores = stores});
    if (scenario.matrix.empty()) continue;
    ASSIGN_OR_RETURN(plan.jobs, MatrixJobs(*project.catalog, scenario, stores->emplace_back()));
    draft.budget.Spend(std::ssize(plan.jobs), std::ssize(plan.jobs));
    RETURN_IF_ERROR(draft.budget.status());
  }
  draft.contexts = Contexts(scenarios);
  ForEach(std::vector<size_t>(scenarios.size()), options, [&](size_t i) {
    if (scenarios[i].matrix.empty())
      draft.contexts.by_position[i].emplace(scenarios[i], project.repository);
  });
  draft.by_root.resize(project.library.roots().size());
  return absl::OkStatus();
}

// A workflow, and where its parts go.
struct Task {
  void Evaluate(const FileTree& files, const PlanOptions& options) const {
    *parts =
        PartsOf(*draft->project, files, *workflow, draft->contexts, options, *store, draft->budget);
  }

  Draft* draft = nullptr;
  const workflow::Workflow* workflow = nullptr;
  std::vector<Part>* parts = nullptr;
  plan::JobStore* store = nullptr;
};

// Tasks that are given the same, unless their steps read files that differ.
using Twins = std::vector<Task>;

std::vector<Twins> FindTwins(std::span<Draft> drafts, Stores& stores) {
  Groups<size_t, Task> groups;
  for (Draft& draft : drafts) {
    const Project& project = *draft.project;
    for (size_t i = 0; i < draft.by_root.size(); ++i) {
      const workflow::Library::File& file = *project.library.roots()[i];
      if (file.usable() == nullptr) continue;
      groups[absl::HashOf(file.digest, project.catalog->digest, project.repository.name,
                          project.repository.default_branch, project.machine)]
          .push_back({&draft, file.usable(), &draft.by_root[i], &stores.emplace_back()});
    }
  }
  return Mapped(groups, [](const auto& it) { return it.second; });
}

void Evaluate(const Twins& twins, const PlanOptions& options) {
  const Task& first = twins.front();
  const FileTree& files = *first.draft->project->files;
  const NotingTree noted(files);
  first.Evaluate(twins.size() > 1 ? noted : files, options);
  for (const Task& twin : std::span(twins).subspan(1)) {
    const FileTree& own = *twin.draft->project->files;
    if (!noted.AgreesWith(own)) {
      twin.Evaluate(own, options);
      continue;
    }
    *twin.parts = *first.parts;
    for (const Part& part : *twin.parts) twin.draft->budget.Spend(std::ssize(part.jobs), 0);
  }
}

void Finish(Draft& draft, const PlanOptions& options) {
  std::vector<std::vector<Part*>> by_plan(draft.plans.size());
  for (std::vector<Part>& parts : draft.by_root) {
    for (Part& part : parts) by_plan[part.plan].push_back(&part);
  }
  ForEach(Mapped(by_plan, &std::vector<Part*>::size), options, [&](size_t i) {
    Join(by_plan[i], draft.plans[i]);
    draft.contexts.by_position[i].reset();
  });
}

}  // namespace

absl::StatusOr<std::vector<std::vector<plan::Plan>>> MakePlans(
    std::span<const Project* const> projects, std::span<const plan::Scenario> scenarios,
    const PlanOptions& options) {
  const auto stores = std::make_shared<Stores>();
  std::vector<Draft> drafts(projects.size());
  for (size_t i = 0; i < drafts.size(); ++i)
    RETURN_IF_ERROR(Start(*projects[i], scenarios, options, stores, drafts[i]));
  const std::vector<Twins> work = FindTwins(drafts, *stores);
  ForEach(Mapped(work, [](const Twins& it) { return it.front().workflow->jobs.size(); }), options,
          [&](size_t i) { Evaluate(work[i], options); });
  std::vector<std::vector<plan::Plan>> plans;
  for (Draft& draft : drafts) {
    RETURN_IF_ERROR(draft.budget.status());
    Finish(draft, options);
    plans.push_back(std::move(draft.plans));
  }
  return plans;
}

absl::StatusOr<std::vector<plan::Plan>> MakePlans(const Project& project,
                                                  std::span<const plan::Scenario> scenarios,
                                                  const PlanOptions& options) {
  ASSIGN_OR_RETURN(auto plans, MakePlans(std::array{&project}, scenarios, options));
  return std::move(plans.front());
}

}  // namespace muster::planner

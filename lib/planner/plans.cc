#include "lib/planner/plans.h"

#include <array>
#include <atomic>
#include <cstddef>
#include <cstdint>
#include <deque>
#include <map>
#include <memory>
#include <optional>
#include <ranges>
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
#include "lib/base/status_macros.h"
#include "lib/base/wording.h"
#include "lib/catalog/catalog.h"
#include "lib/catalog/expansion.h"
#include "lib/catalog/rows.h"
#include "lib/evaluate/contexts.h"
#include "lib/evaluate/knowledge.h"
#include "lib/evaluate/memo.h"
#include "lib/evaluate/run.h"
#include "lib/expr/value.h"
#include "lib/host/parallel.h"
#include "lib/plan/job.h"
#include "lib/plan/limits.h"
#include "lib/plan/plan.h"
#include "lib/plan/scenario.h"
#include "lib/planner/knowledge.h"
#include "lib/planner/project.h"
#include "lib/steps/workspace.h"
#include "lib/workflow/job_fields.h"
#include "lib/workflow/library.h"
#include "lib/workflow/workflow.h"

namespace muster::planner {
namespace {

// One workflow's part of a plan.
struct Part {
  size_t plan = 0;
  plan::SharedJobs jobs;
  plan::Run run;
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

// The scenarios that are about workflows, as opposed to a catalog's matrix.
struct Contexts {
  explicit Contexts(std::span<const plan::Scenario> scenarios);

  // Returns the positions of the scenarios whose event, and cron if any, can trigger the workflow.
  std::vector<size_t> Triggering(const workflow::Workflow& workflow) const;

  std::vector<std::optional<evaluate::ScenarioContexts>> by_position;
  std::vector<size_t> positions;
  std::map<std::pair<std::string, std::string>, std::vector<size_t>> by_event_and_cron;
};

constexpr int kLevelsOfOneJob = 6;

// Evaluates one workflow in any number of scenarios.
class WorkflowPlanner {
 public:
  WorkflowPlanner(const Project& project, const FileTree& files, const workflow::Workflow& workflow,
                  const PlanOptions& options, plan::JobStore& store)
      : project_(project),
        workflow_(workflow),
        options_(options),
        store_(store),
        workspace_(files, *project.sources, options.trace),
        wanted_outputs_(project.machine, options.blocked.contains(workflow.path)
                                             ? options.blocked.at(workflow.path)
                                             : evaluate::WantedOutputs::Blocked()) {}

  Part Plan(const evaluate::ScenarioContexts& contexts) {
    Part part = Evaluate(contexts);
    while (WantsMore(part)) {
      memo_ = {};
      part = Evaluate(contexts);
    }
    return part;
  }

 private:
  // Steps are run only for an unknown that some job depends on.
  bool WantsMore(const Part& part) {
    if (wanted_outputs_.machine() == nullptr) return false;
    for (const plan::Job& job : part.jobs) wanted_outputs_.Want(job.Unknowns());
    return wanted_outputs_.Grew();
  }

  Part Evaluate(const evaluate::ScenarioContexts& contexts) {
    CatalogKnowledge knowledge(*project_.catalog, contexts.scenario(), options_.explain);
    Part part;
    part.run = evaluate::EvaluateRun(workflow_,
                                     {contexts, knowledge, workspace_, wanted_outputs_, memo_,
                                      store_, options_.explain, options_.reuse},
                                     part.jobs);
    return part;
  }

  const Project& project_;
  const workflow::Workflow& workflow_;
  const PlanOptions& options_;
  plan::JobStore& store_;
  steps::Workspace workspace_;
  evaluate::WantedOutputs wanted_outputs_;
  evaluate::Memo memo_;
};

// Weighs the jobs from `first` on. A job holds a level for each call, so a deep one counts more.
int64_t WeightOf(const plan::JobStore& store, size_t first) {
  int64_t weight = 0;
  for (const plan::Job& job : std::views::drop(store, static_cast<ptrdiff_t>(first)))
    weight += 1 + std::ssize(job.levels) / kLevelsOfOneJob;
  return weight;
}

Contexts::Contexts(std::span<const plan::Scenario> scenarios) : by_position(scenarios.size()) {
  for (size_t i = 0; i < scenarios.size(); ++i) {
    if (!scenarios[i].matrix.empty()) continue;
    positions.push_back(i);
    by_event_and_cron[{scenarios[i].event, scenarios[i].cron.value_or("")}].push_back(i);
  }
}

std::vector<size_t> Contexts::Triggering(const workflow::Workflow& workflow) const {
  std::set<size_t> found;
  const auto add = [&](const std::string& event, const std::string& cron) {
    const auto entry = by_event_and_cron.find({event, cron});
    if (entry != by_event_and_cron.end()) found.insert(entry->second.begin(), entry->second.end());
  };
  for (const workflow::Trigger& trigger : workflow.triggers) {
    add(trigger.name, "");
    for (const workflow::Schedule& schedule : trigger.schedules)
      add(trigger.name, schedule.cron.text());
  }
  return {found.begin(), found.end()};
}

// Evaluates one workflow in every scenario. Its steps read `files`.
std::vector<Part> PartsOf(const Project& project, const FileTree& files,
                          const workflow::Workflow& workflow, const Contexts& contexts,
                          const PlanOptions& options, plan::JobStore& store, Budget& budget) {
  std::vector<Part> parts;
  WorkflowPlanner planner(project, files, workflow, options, store);
  for (const size_t i : options.explain ? contexts.positions : contexts.Triggering(workflow)) {
    if (budget.spent()) break;
    const size_t before = store.size();
    Part part = planner.Plan(*contexts.by_position[i]);
    if (!options.explain && part.run.starts.is_false()) continue;
    budget.Spend(std::ssize(part.jobs), WeightOf(store, before));
    parts.emplace_back(std::move(part)).plan = i;
  }
  return parts;
}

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

// Each workflow and each plan of a catalog's matrix has its own store, so threads never share one.
using Stores = std::deque<plan::JobStore>;

// One project's plans, while they are made.
struct Draft {
  const Project* project = nullptr;
  std::vector<plan::Plan> plans;
  Contexts contexts{std::span<const plan::Scenario>()};
  Budget budget;
  std::vector<std::vector<Part>> by_root;
};

// Fills in the draft, except for the evaluation of its workflows.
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

// Tasks for one workflow in several projects. They agree unless their steps read files that differ.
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
  const RecordingTree recorded(files);
  first.Evaluate(twins.size() > 1 ? recorded : files, options);
  for (const Task& twin : std::span(twins).subspan(1)) {
    const FileTree& own = *twin.draft->project->files;
    if (!recorded.AgreesWith(own)) {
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

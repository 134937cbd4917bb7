#include "lib/planner/parts.h"

#include <cstddef>
#include <cstdint>
#include <ranges>
#include <set>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "lib/base/file_tree.h"
#include "lib/evaluate/contexts.h"
#include "lib/evaluate/demand.h"
#include "lib/evaluate/memo.h"
#include "lib/evaluate/run.h"
#include "lib/plan/job.h"
#include "lib/plan/scenario.h"
#include "lib/planner/knowledge.h"
#include "lib/planner/plans.h"
#include "lib/planner/project.h"
#include "lib/steps/workspace.h"
#include "lib/workflow/workflow.h"

namespace muster::planner {
namespace {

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
        demand_(project.machine, options.barred.contains(workflow.path)
                                     ? options.barred.at(workflow.path)
                                     : evaluate::Demand::Barred()) {}

  Part Plan(const evaluate::ScenarioContexts& contexts) {
    Part part = Evaluate(contexts);
    while (WantsMore(part)) {
      memo_ = {};
      part = Evaluate(contexts);
    }
    return part;
  }

 private:
  // Steps are run only for an unknown that some job rests on.
  bool WantsMore(const Part& part) {
    if (demand_.machine() == nullptr) return false;
    for (const plan::Job& job : part.jobs) demand_.Want(job.Unknowns());
    return demand_.Grew();
  }

  Part Evaluate(const evaluate::ScenarioContexts& contexts) {
    CatalogKnowledge knowledge(*project_.catalog, contexts.scenario(), options_.explain);
    Part part;
    part.run = evaluate::EvaluateRun(
        workflow_,
        {contexts, knowledge, workspace_, demand_, memo_, store_, options_.explain, options_.reuse},
        part.jobs);
    return part;
  }

  const Project& project_;
  const workflow::Workflow& workflow_;
  const PlanOptions& options_;
  plan::JobStore& store_;
  steps::Workspace workspace_;
  evaluate::Demand demand_;
  evaluate::Memo memo_;
};

// Of the jobs from `first` on. A job holds a level for each call, so a deep one counts for more.
int64_t WeightOf(const plan::JobStore& store, size_t first) {
  int64_t weight = 0;
  for (const plan::Job& job : std::views::drop(store, static_cast<ptrdiff_t>(first)))
    weight += 1 + std::ssize(job.levels) / kLevelsOfOneJob;
  return weight;
}

}  // namespace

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

}  // namespace muster::planner

#include "lib/diff/report.h"

#include <algorithm>
#include <cstddef>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "absl/container/flat_hash_set.h"
#include "absl/status/statusor.h"
#include "lib/actions/workflow.h"
#include "lib/base/containers.h"
#include "lib/base/parallel.h"
#include "lib/base/status_macros.h"
#include "lib/coverage/axis_coverage.h"
#include "lib/diff/omissions.h"
#include "lib/diff/required.h"
#include "lib/diff/residue.h"
#include "lib/diff/scenario_diff.h"
#include "lib/diff/summary.h"
#include "lib/expr/condition.h"
#include "lib/plan/events.h"
#include "lib/plan/job.h"
#include "lib/planner/ceiling.h"
#include "lib/planner/project.h"

namespace muster::diff {
namespace {

using planner::Plan;

// Being called stands for callers in other repositories. Those here are compared themselves.
void DropLocallyCalled(const Request& request, Report& report) {
  absl::flat_hash_set<std::string> called;
  for (const planner::Project* project : {&request.base, &request.head}) {
    for (const actions::Workflow* workflow : project->library.Usable()) {
      for (const actions::Job& job : workflow->jobs) {
        if (job.call && job.call->callee != nullptr) called.insert(job.call->callee->path);
      }
    }
  }
  for (std::vector<Plan>* plans : {&report.before, &report.after}) {
    for (Plan& plan : *plans) {
      if (!plan.scenario.open || plan.scenario.event != plan::kWorkflowCall) continue;
      std::erase_if(plan.jobs, [&](const plan::Job& job) { return called.contains(job.workflow); });
    }
  }
}

std::vector<coverage::Remainder> Coverage(const Report& report) {
  std::vector<coverage::ScenarioJobs> removed;
  std::vector<coverage::ScenarioJobs> edited;
  for (const ScenarioDiff& diff : report.scenarios) {
    removed.push_back({diff.scenario.name, diff.removed});
    std::erase_if(removed.back().jobs, [](const plan::Job* job) { return job->shard() > 1; });
    edited.push_back({diff.scenario.name, Mapped(diff.changed, &Change::before)});
  }
  const std::vector<coverage::ScenarioJobs> remaining = Mapped(report.after, [](const Plan& plan) {
    return coverage::ScenarioJobs{plan.scenario.name, PresentJobs(plan), plan.scenario.open};
  });
  std::vector<coverage::Remainder> remainders = coverage::FindRemainders(removed, remaining);

  // A job that was only edited is news where it took a value's last job with it.
  for (coverage::Remainder& gone : coverage::FindRemainders(edited, remaining)) {
    if (gone.kind != coverage::Remainder::Kind::kNothing) break;
    for (const coverage::Remainder& told : remainders) {
      if (told.axis == gone.axis)
        std::erase_if(gone.values,
                      [&](const std::string& value) { return Contains(told.values, value); });
    }
    if (!gone.values.empty()) remainders.push_back(std::move(gone));
  }
  std::ranges::stable_sort(remainders, {}, &coverage::Remainder::kind);
  return remainders;
}

expr::Sources Unknowns(const Report& report) {
  expr::Sources unknowns;
  for (const Group& group : report.groups) {
    for (const Change& change : group.jobs) expr::MergeSources(unknowns, change.job().depends_on);
  }
  for (const Plan& plan : report.after) {
    for (const plan::Job& job : plan.jobs) {
      if (!plan.scenario.open && (job.unexpanded || job.unresolved))
        expr::MergeSources(unknowns, job.depends_on);
    }
  }
  return unknowns;
}

}  // namespace

absl::StatusOr<std::unique_ptr<Report>> Compare(const Request& request) {
  auto report = std::make_unique<Report>();
  ASSIGN_OR_RETURN(report->before, planner::MakePlans(request.base, request.scenarios));
  ASSIGN_OR_RETURN(report->after, planner::MakePlans(request.head, request.scenarios));
  DropLocallyCalled(request, *report);
  Omitter omitter(request.base, request.head);

  std::vector<std::vector<std::string>> not_compared(request.scenarios.size());
  for (size_t i = 0; i < not_compared.size(); ++i)
    not_compared[i] = omitter.Omit(report->before[i], report->after[i]);
  std::vector<ScenarioDiff> diffs(request.scenarios.size());
  ParallelFor(Mapped(report->after, [](const Plan& plan) { return plan.jobs.size(); }),
              [&](size_t i) { diffs[i] = ComparePlans(report->before[i], report->after[i]); });

  std::vector<ScenarioDiff> open;
  for (size_t i = 0; i < diffs.size(); ++i) {
    ScenarioDiff& diff = diffs[i];
    if (diff.lists_changes() || !diff.recomputed.empty())
      report->touched_events.insert(diff.scenario.event);
    if (diff.scenario.open) {
      if (!diff.identical()) KeepResidue(report->scenarios, diff);
      if (!diff.identical()) open.push_back(std::move(diff));
    } else {
      diff.not_compared = std::move(not_compared[i]);
      report->scenarios.push_back(std::move(diff));
    }
  }
  Append(report->scenarios, open);

  report->omissions = omitter.omissions();
  report->partial = request.narrowed || !report->omissions.empty();
  report->groups = Summarise(report->scenarios, report->after);
  ASSIGN_OR_RETURN(report->endangered, FindEndangered(request.base, request.head,
                                                      request.required_checks, request.settings));
  if (report->has_changes()) report->remainders = Coverage(*report);
  report->ceiling_before = planner::CeilingOf(report->before);
  report->ceiling_after = planner::CeilingOf(report->after);
  report->unknowns = Unknowns(*report);
  return report;
}

}  // namespace muster::diff

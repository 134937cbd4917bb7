#include "lib/coverage/merge_gate.h"

#include <algorithm>
#include <array>
#include <optional>
#include <set>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "absl/strings/str_cat.h"
#include "lib/actions/contexts.h"
#include "lib/actions/run.h"
#include "lib/actions/workflow.h"
#include "lib/base/containers.h"
#include "lib/base/status_macros.h"
#include "lib/expr/condition.h"
#include "lib/plan/events.h"
#include "lib/plan/job.h"
#include "lib/plan/scenario.h"
#include "lib/planner/project.h"

namespace muster::coverage {
namespace {

using Level = Reporting::Level;

const actions::Run& RunOf(const planner::Plan& plan, const plan::Job& job) {
  return *std::ranges::find_if(
      plan.runs, [&](const actions::Run& run) { return run.workflow->path == job.workflow; });
}

// A pull request needs its checks when it is opened, and again after each push.
std::optional<Obstacle> MissingActivity(const actions::Run& run, const std::string& event) {
  const actions::Trigger& trigger = *run.workflow->On(event);
  for (const char* type : {"opened", "synchronize"}) {
    if (!plan::IsPullRequest(event) || Contains(actions::ActivityTypes(trigger), type)) continue;
    return Obstacle{absl::StrCat("its workflow's `types` lack `", type, "`"), trigger.location};
  }
  return std::nullopt;
}

// In the usual scenario a pull request has no label, is no draft and comes from no fork.
bool RestsOnThePullRequest(const Obstacle& obstacle) {
  return std::ranges::any_of(obstacle.sources, [](const auto& source) {
    return std::ranges::any_of(std::array{"labels", "draft", "head.repo"}, [&](const char* part) {
      return source->name.starts_with(absl::StrCat("github.event.pull_request.", part));
    });
  });
}

// Only in a usual scenario does an open trigger condition mean that a filter stands in the way.
std::optional<Obstacle> FindObstacle(const actions::Run& run, const plan::Job& job, bool usual) {
  const expr::Condition& starts = run.trigger.condition;
  if (usual && !starts.is_true()) {
    return Obstacle{"its workflow starts only if " + starts.ToString(), run.trigger.reason.location,
                    starts.sources()};
  }
  std::string ids;
  for (const plan::Level& level : job.levels) {
    absl::StrAppend(&ids, ids.empty() ? "" : "/", level.job_id);
    const auto visit = std::ranges::find(run.visits, ids, &actions::Visit::job_ids);
    if (visit == run.visits.end() || visit->condition.known() || starts.Implies(visit->condition))
      continue;
    const auto& name = visit->job->display_name;
    const bool keeps_name_when_skipped =
        &level == &job.levels.back() && level.row.is_null() && (!name || name->is_constant());
    if (keeps_name_when_skipped) return std::nullopt;
    return Obstacle{
        absl::StrCat("job ", level.job_id, " can be skipped, and then reports under another name"),
        visit->job->condition ? visit->job->condition->location : level.location,
        visit->condition.sources()};
  }
  return std::nullopt;
}

// Takes in a job that has the check's name. Usual scenarios come first.
void Weigh(const planner::Plan& plan, bool usual, const plan::Job& job, std::set<std::string>& sure,
           Reporting& reporting) {
  reporting.jobs.push_back(&job);
  const actions::Run& run = RunOf(plan, job);
  std::optional<Obstacle> obstacle = MissingActivity(run, plan.scenario.event);
  if (!obstacle) obstacle = FindObstacle(run, job, usual);
  if (!obstacle && usual) sure.insert(job.Id());
  if (!obstacle || (sure.contains(job.Id()) && !RestsOnThePullRequest(*obstacle))) return;
  sure.erase(job.Id());
  if (!reporting.obstacle) reporting.obstacle = obstacle;
}

}  // namespace

std::string_view Describe(Gate gate) {
  return gate == Gate::kPullRequest ? "on a pull request" : "in the merge queue";
}

absl::StatusOr<MergeGates> MergeGates::Of(const planner::Project& project,
                                          const plan::Scenario& settings) {
  MergeGates gates;
  const auto add = [&](Gate gate, std::string_view event, bool usual) -> absl::Status {
    plan::Scenario scenario{.name = std::string(event),
                            .event = std::string(event),
                            .context = settings.context,
                            .assumptions = settings.assumptions,
                            .open = !usual};
    if (event == plan::kPush) {
      // The branch of a pull request, or the one that the queue makes.
      scenario.open = false;
      scenario.ref = plan::FullRef(
          gate == Gate::kPullRequest
              ? "topic"
              : absl::StrCat("gh-readonly-queue/", project.repository.default_branch, "/pr-1"));
    }
    ASSIGN_OR_RETURN(planner::Plan plan, planner::MakePlan(project, scenario));
    gates.sources_.push_back({gate, usual, std::move(plan)});
    return absl::OkStatus();
  };
  for (const bool usual : {true, false}) {
    RETURN_IF_ERROR(add(Gate::kPullRequest, plan::kPullRequest, usual));
    RETURN_IF_ERROR(add(Gate::kPullRequest, plan::kPullRequestTarget, usual));
    RETURN_IF_ERROR(add(Gate::kMergeQueue, plan::kMergeGroup, usual));
  }
  RETURN_IF_ERROR(add(Gate::kPullRequest, plan::kPush, /*usual=*/false));
  RETURN_IF_ERROR(add(Gate::kMergeQueue, plan::kPush, /*usual=*/false));

  const std::vector<const actions::Workflow*> usable = project.library.Usable();
  gates.has_broken_workflow_ = usable.size() < project.library.roots().size();
  gates.uses_merge_queue_ = std::ranges::any_of(
      usable, [](const actions::Workflow* it) { return it->On(plan::kMergeGroup) != nullptr; });
  return gates;
}

std::vector<Gate> MergeGates::InUse() const {
  if (uses_merge_queue_) return {Gate::kPullRequest, Gate::kMergeQueue};
  return {Gate::kPullRequest};
}

Reporting MergeGates::Find(std::string_view check, Gate gate) const {
  Reporting best;
  std::set<std::string> sure;  // The ids of the jobs that always report it.
  for (const Source& source : sources_) {
    if (source.gate != gate) continue;
    for (const plan::Job& job : source.plan.jobs) {
      if (!job.name_is_known && job.CouldBeNamed(check) && (source.usual || best.jobs.empty()))
        best.suspect = &job;
      if (job.name_is_known && (job.name == check || job.other_name == check))
        Weigh(source.plan, source.usual, job, sure, best);
    }
  }
  if (!sure.empty()) {
    best.level = Level::kAlways;
  } else if (has_broken_workflow_ || best.suspect != nullptr) {
    best.level = Level::kUnknown;
  } else if (!best.jobs.empty()) {
    best.level = Level::kSometimes;
  }
  return best;
}

std::vector<std::string> MergeGates::KnownNames(Gate gate) const {
  std::set<std::string> names;
  for (const Source& source : sources_) {
    for (const plan::Job& job : source.plan.jobs) {
      if (source.gate == gate && job.name_is_known) names.insert(job.name);
    }
  }
  return {names.begin(), names.end()};
}

std::vector<std::string> MergeGates::NamesOf(const plan::Job& job, Gate gate) const {
  std::vector<std::string> names;
  for (const Source& source : sources_) {
    for (const plan::Job& other : source.plan.jobs) {
      if (source.gate == gate && source.usual && other.workflow == job.workflow &&
          other.levels[0].job_id == job.levels[0].job_id)
        AppendUnique(names, other.name);
    }
  }
  return names;
}

}  // namespace muster::coverage

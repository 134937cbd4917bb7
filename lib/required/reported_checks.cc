#include "lib/required/reported_checks.h"

#include <algorithm>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "lib/base/containers.h"
#include "lib/expr/source.h"
#include "lib/expr/unknown.h"
#include "lib/expr/value.h"
#include "lib/plan/definition.h"
#include "lib/plan/job.h"
#include "lib/plan/limits.h"
#include "lib/plan/plan.h"
#include "lib/plan/scenario.h"

namespace muster::required {
namespace {

using Level = Reporting::Level;

std::string DefinitionKey(const plan::Job& job) {
  return absl::StrCat(job.workflow, ":", job.JobIds());
}

// A pull request needs its checks when it is opened, and again after each push.
std::optional<Obstacle> MissingActivity(const plan::Run& run, const std::string& event) {
  for (const char* type : {"opened", "synchronize"}) {
    if (!plan::IsPullRequest(event) || Contains(run.activity_types, type)) continue;
    return Obstacle{absl::StrCat("its workflow's `types` lack `", type, "`"), run.trigger_location};
  }
  return std::nullopt;
}

// A trigger condition that is not always true is an obstacle only in a usual scenario.
std::optional<Obstacle> FindObstacle(const plan::Run& run, const plan::Job& job, bool usual) {
  const expr::Condition& starts = run.starts;
  if (usual && !starts.is_true()) {
    return Obstacle{"its workflow starts only if " + starts.ToString(), run.reason.location,
                    expr::SourcesOf(starts)};
  }
  for (const plan::Level& level : job.levels) {
    if (level.run_if.known() || starts.Implies(level.run_if)) continue;
    const plan::Definition& definition = *level.visit->definition;
    const bool keeps_name_when_skipped =
        &level == &job.levels.back() && level.row.is_null() && definition.has_fixed_name;
    if (keeps_name_when_skipped) return std::nullopt;
    return Obstacle{
        absl::StrCat("job ", level.job_id, " can be skipped, and then reports under another name"),
        definition.condition_location, expr::SourcesOf(starts & level.run_if)};
  }
  return std::nullopt;
}

// Records a job that has the check's name. The jobs of usual scenarios must be added first.
void AddReportingJob(const plan::Plan& plan, bool usual, const plan::Job& job,
                     std::set<std::string>& sure, Reporting& reporting) {
  reporting.jobs.push_back(&job);
  const plan::Run& run = *plan.RunOf(job.workflow);
  std::optional<Obstacle> obstacle = MissingActivity(run, plan.scenario.event);
  if (!obstacle) obstacle = FindObstacle(run, job, usual);
  if (!obstacle && usual) sure.insert(job.Id());
  // The usual scenario assumes an ordinary pull request, so an obstacle for other ones still
  // counts.
  if (!obstacle || (sure.contains(job.Id()) &&
                    !expr::AnyIs(obstacle->sources, {expr::Source::Kind::kPullRequest})))
    return;
  sure.erase(job.Id());
  if (!reporting.obstacle) reporting.obstacle = obstacle;
}

}  // namespace

std::string_view Describe(MergeStage stage) {
  return stage == MergeStage::kPullRequest ? "on a pull request" : "in the merge queue";
}

std::vector<plan::Scenario> MergingScenarios(const std::string& default_branch,
                                             const plan::Scenario& settings) {
  std::vector<plan::Scenario> scenarios;
  for (const bool open : {false, true}) {
    for (const std::string_view event :
         {plan::kPullRequest, plan::kPullRequestTarget, plan::kMergeGroup})
      scenarios.push_back({.event = std::string(event), .open = open});
  }
  for (const char* event : {"pull_request_review", "deployment", "deployment_status"})
    scenarios.push_back({.event = event, .open = true});
  // The branch of a pull request, and the one that the queue makes.
  for (const std::string& branch :
       {std::string("topic"), absl::StrCat(plan::kQueuePrefix, default_branch, "/pr-1")})
    scenarios.push_back({.event = std::string(plan::kPush), .ref = plan::FullRef(branch)});
  for (plan::Scenario& scenario : scenarios) {
    scenario.name = scenario.event;
    scenario.for_merging = true;
    plan::AddSettings(settings, scenario);
  }
  return scenarios;
}

ReportedChecks::ReportedChecks(std::vector<plan::Plan>& plans) {
  const auto own = std::ranges::stable_partition(
      plans, [](const plan::Plan& it) { return !it.scenario.for_merging; });
  for (plan::Plan& plan : own) {
    const plan::Scenario& scenario = plan.scenario;
    const bool queued = scenario.event == plan::kMergeGroup ||
                        absl::StrContains(scenario.ref.value_or(""), plan::kQueuePrefix);
    const bool usual = !scenario.open && scenario.event != plan::kPush;
    for (const plan::BrokenFile& file : plan.broken) {
      if (sources_.empty()) Append(broken_prefixes_, file.check_prefixes);
    }
    uses_merge_queue_ |= scenario.event == plan::kMergeGroup && !plan.runs.empty();
    sources_.push_back(
        {queued ? MergeStage::kMergeQueue : MergeStage::kPullRequest, usual, std::move(plan)});
  }
  plans.erase(own.begin(), own.end());
}

std::map<std::string, const plan::Job*> ReportedChecks::AwaitedBy(std::string_view check) const {
  std::map<std::string, const plan::Job*> awaited;
  for (const Source& source : sources_) {
    std::optional<plan::Graph> graph;
    for (const plan::Job& job : source.plan.jobs) {
      if (job.name != check) continue;
      if (!graph) graph.emplace(source.plan);
      awaited.try_emplace(DefinitionKey(job), &job);
      for (const plan::Job* ancestor : graph->AncestorsOf(job))
        awaited.try_emplace(DefinitionKey(*ancestor), ancestor);
    }
  }
  return awaited;
}

std::map<std::string, const plan::Job*> ReportedChecks::AllJobs() const {
  std::map<std::string, const plan::Job*> all;
  for (const Source& source : sources_) {
    for (const plan::Job& job : source.plan.jobs) {
      if (job.status != plan::Status::kSkipped) all.try_emplace(DefinitionKey(job), &job);
    }
  }
  return all;
}

std::vector<MergeStage> ReportedChecks::InUse(bool has_merge_queue) const {
  if (uses_merge_queue_ || has_merge_queue)
    return {MergeStage::kPullRequest, MergeStage::kMergeQueue};
  return {MergeStage::kPullRequest};
}

Reporting ReportedChecks::Find(std::string_view check, MergeStage stage) const {
  Reporting best;
  std::set<std::string> sure;  // The ids of the jobs that always report it.
  for (const Source& source : sources_) {
    if (source.stage != stage) continue;
    for (const plan::Job& job : source.plan.jobs) {
      if (!job.name_is_known && job.CouldBeNamed(check) && (source.usual || best.jobs.empty()))
        best.suspect = &job;
      if (job.name_is_known && (job.name == check || job.other_name == check))
        AddReportingJob(source.plan, source.usual, job, sure, best);
    }
  }
  if (!sure.empty()) {
    best.level = Level::kAlways;
  } else if (best.suspect != nullptr ||
             std::ranges::any_of(broken_prefixes_,
                                 [&](const std::string& it) { return check.starts_with(it); })) {
    best.level = Level::kUnknown;
  } else if (!best.jobs.empty()) {
    best.level = Level::kSometimes;
  }
  return best;
}

std::vector<std::string> ReportedChecks::KnownNames(MergeStage stage) const {
  std::set<std::string> names;
  for (const Source& source : sources_) {
    for (const plan::Job& job : source.plan.jobs) {
      if (source.stage == stage && job.name_is_known) names.insert(job.name);
    }
  }
  return {names.begin(), names.end()};
}

std::vector<std::string> ReportedChecks::NamesOf(const plan::Job& job, MergeStage stage) const {
  std::vector<std::string> names;
  for (const Source& source : sources_) {
    for (const plan::Job& other : source.plan.jobs) {
      if (source.stage == stage && source.usual && other.workflow == job.workflow &&
          other.levels[0].job_id == job.levels[0].job_id)
        AppendUnique(names, other.name);
    }
  }
  return names;
}

}  // namespace muster::required

#include "lib/diff/report.h"

#include <algorithm>
#include <array>
#include <cstddef>
#include <functional>
#include <map>
#include <memory>
#include <set>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <variant>
#include <vector>

#include "absl/container/flat_hash_set.h"
#include "lib/base/containers.h"
#include "lib/base/unicode.h"
#include "lib/catalog/catalog.h"
#include "lib/coverage/axis_coverage.h"
#include "lib/diff/definitions.h"
#include "lib/diff/edits.h"
#include "lib/diff/groups.h"
#include "lib/diff/keys.h"
#include "lib/diff/omissions.h"
#include "lib/diff/open_scenarios.h"
#include "lib/diff/scenario_diff.h"
#include "lib/diff/summary.h"
#include "lib/diff/told_keys.h"
#include "lib/diff/values.h"
#include "lib/expr/source.h"
#include "lib/expr/unknown.h"
#include "lib/expr/value.h"
#include "lib/host/parallel.h"
#include "lib/plan/ceiling.h"
#include "lib/plan/job.h"
#include "lib/plan/plan.h"
#include "lib/plan/scenario.h"
#include "lib/required/reported_checks.h"

namespace muster::diff {

using plan::Plan;
using required::MergeStage;
using required::ReportedChecks;

using Level = required::Reporting::Level;

std::vector<WeakenedCheck> FindWeakenedChecks(const ReportedChecks& before,
                                              const ReportedChecks& after,
                                              std::span<const catalog::RequiredCheck> checks) {
  std::map<std::string, const plan::Job*> uncovered = after.AllJobs();
  for (const catalog::RequiredCheck& check : checks) {
    for (const auto& [key, job] : after.AwaitedBy(check.name)) uncovered.erase(key);
  }
  std::vector<WeakenedCheck> weakened_checks;
  for (const catalog::RequiredCheck& check : checks) {
    const std::vector<const plan::Job*> reporters =
        after.Find(check.name, MergeStage::kPullRequest).jobs;
    if (reporters.empty()) continue;
    WeakenedCheck weakened{.check = check.name, .location = reporters[0]->source()};
    for (const auto& [key, job] : before.AwaitedBy(check.name)) {
      if (uncovered.contains(key)) weakened.jobs.push_back(job->JobIds());
    }
    if (!weakened.jobs.empty()) weakened_checks.push_back(std::move(weakened));
  }
  return weakened_checks;
}

std::vector<CheckAtRisk> FindChecksAtRisk(const ReportedChecks& before, const ReportedChecks& after,
                                          std::span<const catalog::RequiredCheck> checks) {
  std::vector<CheckAtRisk> at_risk;
  for (const catalog::RequiredCheck& check : checks) {
    for (const MergeStage stage :
         (after.InUse().size() > before.InUse().size() ? after : before).InUse()) {
      // A new merge queue waits for every check that pull requests waited for.
      const required::Reporting was = before.Find(
          check.name, Contains(before.InUse(), stage) ? stage : MergeStage::kPullRequest);
      const required::Reporting is = after.Find(check.name, stage);
      // With a broken workflow at the base, any name might have reported.
      const plan::Job* reporter = was.jobs.empty() ? was.suspect : was.jobs[0];
      if (is.level >= was.level || reporter == nullptr) continue;
      CheckAtRisk found{check.name, stage, is.level, reporter->source(), is.obstacle};
      if (is.level == Level::kNever) found.new_names = after.NamesOf(*reporter, stage);
      std::erase_if(found.new_names, [&](const std::string& name) {
        return before.Find(name, stage).level > Level::kUnknown;
      });
      at_risk.push_back(std::move(found));
    }
  }
  return at_risk;
}

namespace {

void AddCalledFiles(const Plan& plan, absl::flat_hash_set<std::string_view>& called) {
  for (const plan::Run& run : plan.runs) {
    for (const auto& visit : run.visits) {
      const std::string_view file = visit->definition->location.path();
      if (file != run.workflow) called.insert(file);
    }
  }
}

// The open workflow_call scenario stands for callers in other repositories. A workflow that is
// called from this repository is compared through its callers instead.
void DropLocallyCalled(Report& report) {
  absl::flat_hash_set<std::string_view> called;
  for (const std::vector<Plan>* plans : {&report.before, &report.after}) {
    for (const Plan& plan : *plans) {
      if (plan.scenario.open) AddCalledFiles(plan, called);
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
  if (!report.has_changes()) return {};
  std::vector<coverage::ScenarioJobs> removed;
  for (const ScenarioDiff& diff : report.scenarios) {
    removed.push_back({diff.scenario.name, diff.removed});
    std::erase_if(removed.back().jobs, [](const plan::Job* job) { return job->shard() > 1; });
  }
  const std::vector<coverage::ScenarioJobs> remaining = Mapped(report.after, [](const Plan& plan) {
    return coverage::ScenarioJobs{plan.scenario.name, PresentJobs(plan), plan.scenario.open};
  });
  return coverage::FindRemainders(removed, remaining);
}

void AddCutOff(const ScenarioDiff& diff, std::vector<CutOff>& cut_off) {
  for (const plan::Run& run : diff.head->runs) {
    const plan::Run* old = run.upstreams.empty() ? nullptr : diff.base->RunOf(run.workflow);
    if (old == nullptr || Contains(cut_off, run.workflow, &CutOff::workflow)) continue;
    for (const plan::UpstreamWorkflow& lost : UpstreamsOnlyOf(*old, run)) {
      const bool still_named = Contains(run.upstreams, "", &plan::UpstreamWorkflow::workflow);
      if (lost.workflow.empty() || !still_named ||
          Contains(diff.head->broken, lost.workflow, &plan::BrokenFile::workflow))
        continue;
      CutOff& found =
          cut_off.emplace_back(CutOff{run.workflow, lost.name, {}, run.trigger_location});
      for (const plan::Job& job : diff.head->jobs) {
        if (job.workflow == run.workflow) AppendUnique(found.jobs, job.levels[0].job_id);
      }
    }
  }
}

expr::Sources Unknowns(const Report& report) {
  expr::SourceCollector unknowns;
  for (const Group& group : report.groups) {
    for (const plan::Job* job : group.jobs()) {
      unknowns.Add(job->condition);
      unknowns.Add(job->hidden_by);
    }
  }
  for (const ScenarioDiff& diff : report.scenarios)
    unknowns.Add(Mapped(diff.recomputed, &Recomputed::source));
  for (const Plan& plan : report.after) {
    for (const plan::Job& job : plan.jobs) {
      if (plan.scenario.open || (!job.unexpanded && !job.unresolved)) continue;
      unknowns.Add(job.condition);
      unknowns.Add(job.hidden_by);
    }
  }
  return unknowns.Distinct();
}

// Whether an edited key is the job's own or its workflow's, or that of a job that it waits for.
bool FollowsAnEdit(const plan::Job& job, const Plan& plan, const Definitions& definitions) {
  std::vector<const plan::Job*> jobs = plan::Graph(plan).AncestorsOf(job);
  jobs.push_back(&job);
  return std::ranges::any_of(definitions.keys, [&](const KeyEdit& key) {
    return std::ranges::any_of(jobs, [&](const plan::Job* it) {
      // A job's own steps run only once its matrix is known.
      return (it != &job || key.path[0] != "steps") &&
             std::ranges::any_of(it->levels, [&](const plan::Level& level) {
               return key.owner.file == level.location.path() &&
                      (key.owner.job.empty() || key.owner.job == level.job_id);
             });
    });
  });
}

// A change outside the workflows may reach any step, so then all of them count.
void CountUnknownJobs(Report& report) {
  const std::set<std::string>& edited = report.definitions.edited_workflows;
  std::set<std::string> affected;
  for (const Group& group : report.groups) {
    for (const plan::Job* job : group.jobs()) affected.insert(job->workflow);
  }
  for (const ScenarioDiff& diff : report.scenarios) {
    for (const Recomputed& it : diff.recomputed) affected.insert(it.jobs[0]->workflow);
  }
  absl::flat_hash_set<std::string> seen;
  for (const Plan& plan : report.after) {
    for (const plan::Job& job : plan.jobs) {
      if (plan.scenario.open || (!job.unexpanded && !job.unresolved) ||
          !seen.insert(job.workflow + job.JobIds()).second)
        continue;
      if (!(affected.empty() && edited.empty()) && !affected.contains(job.workflow) &&
          !(edited.contains(job.workflow) && FollowsAnEdit(job, plan, report.definitions)))
        continue;
      report.unknown_matrices += job.unexpanded ? 1 : 0;
      report.has_unknown_calls |= job.unresolved;
    }
  }
}

// Whether a job outside any matrix still has the value, as its runner or as the version of a tool.
bool IsStillUsed(const std::string& axis, const std::string& value, const Report& report) {
  const auto is_version = [&](const auto& input) {
    return input.second == value && input.first.starts_with(axis);
  };
  return std::ranges::any_of(report.definitions.step_inputs, is_version) ||
         std::ranges::any_of(report.after, [&](const Plan& plan) {
           return std::ranges::any_of(PresentJobs(plan), [&](const plan::Job* it) {
             return it->runner && Contains(*it->runner, value);
           });
         });
}

// Gives each value that loses its last job to the first edit that takes such a job away.
void BlameLosses(Report& report) {
  for (const coverage::Remainder& remainder : report.remainders) {
    if (remainder.kind != coverage::Remainder::Kind::kNothing || report.partial) continue;
    for (const std::string& value : remainder.values) {
      if (IsStillUsed(remainder.axis, value, report)) continue;
      const auto has_value = [&](const Change& change) {
        // A mapping describes one job, which others may replace under any keys.
        const expr::Value row = change.before->Matrix();
        const expr::Value* own = row.Find(remainder.axis);
        return (own == nullptr || !own->is_object()) &&
               std::ranges::any_of(change.before->AxisValues(), [&](const auto& it) {
                 return EqualsFolded(it.first, remainder.axis) && it.second == value;
               });
      };
      auto group = std::ranges::find_if(report.groups, [&](const Group& it) {
        const auto* edit = std::get_if<ValueEdit>(&it.cause);
        return edit != nullptr && edit->axis == remainder.axis && Contains(edit->lost, value);
      });
      if (group == report.groups.end()) {
        group = std::ranges::find_if(report.groups, [&](const Group& it) {
          return std::ranges::any_of(it.removed.jobs(), has_value);
        });
      }
      if (group != report.groups.end()) group->untested.emplace_back(remainder.axis, value);
    }
  }
}

void AddOwners(const plan::Job* job, std::set<Owner>& owners) {
  if (job == nullptr) return;
  for (const plan::Level& level : job->levels) owners.insert(OwnerOf(level));
}

std::vector<const Move*> NeverRunning(const Report& report) {
  std::set<Owner> told;
  for (const Omission& omission : report.omissions) told.insert({omission.workflow});
  for (const Group& group : report.groups) {
    for (const Effect* effect : {&group.removed, &group.added, &group.changed}) {
      for (const Change& change : effect->jobs()) {
        AddOwners(change.before, told);
        AddOwners(change.after, told);
      }
    }
  }
  std::vector<const Move*> moves;
  for (const Move& move : report.definitions.moves) {
    const Owner& owner = *(move.after ? move.after : move.before);
    const Move* file = report.definitions.MoveOf({owner.file}, move.after.has_value());
    if (move.before.has_value() != move.after.has_value() && !told.contains(owner) &&
        !told.contains({owner.file}) && (file == nullptr || (file->before && file->after)))
      moves.push_back(&move);
  }
  return moves;
}

void CompareScenarios(const Request& request, Report& report) {
  Omitter omitter;
  omitter.NoteBroken({.broken = request.broken[0]}, {.broken = request.broken[1]});
  std::vector<std::vector<std::string>> not_compared(report.after.size());
  for (size_t i = 0; i < not_compared.size(); ++i)
    not_compared[i] = omitter.Omit(report.before[i], report.after[i]);
  report.omissions = omitter.omissions();
  std::vector<ScenarioDiff> diffs(report.after.size());
  ParallelFor(Mapped(report.after, [](const Plan& plan) { return plan.jobs.size(); }),
              [&](size_t i) { diffs[i] = ComparePlans(report.before[i], report.after[i]); });
  std::vector<ScenarioDiff> open;
  for (size_t i = 0; i < diffs.size(); ++i) {
    ScenarioDiff& diff = diffs[i];
    AddCutOff(diff, report.cut_off);
    if (diff.lists_changes() || !diff.recomputed.empty() || !not_compared[i].empty())
      report.touched_events.insert(diff.scenario.event);
    if (!diff.scenario.open) {
      diff.not_compared = std::move(not_compared[i]);
      report.scenarios.push_back(std::move(diff));
    } else if (!diff.identical()) {
      open.push_back(std::move(diff));
    }
  }
  KeepAllUnexplained(report.scenarios, open);

  Append(report.scenarios, open);
}

// The parts can run in parallel, because each reads only the plans and their differences.
void AddSummaries(Report& report) {
  const std::array<std::function<void()>, 4> parts = {
      [&] { report.remainders = Coverage(report); },
      [&] { report.groups = Summarise(report.scenarios, report.definitions); },
      [&] { report.ceiling_before = plan::CeilingOf(report.before); },
      [&] { report.ceiling_after = plan::CeilingOf(report.after); },
  };
  ParallelFor(parts.size(), [&](size_t i) { parts[i](); });
}

}  // namespace

bool Report::Changes(std::string_view file) const {
  return std::ranges::any_of(groups, [&](const Group& group) {
    return std::ranges::any_of(group.jobs(), [&](const plan::Job* job) {
      return Contains(job->levels, file, [](const plan::Level& it) { return it.location.path(); });
    });
  });
}

std::unique_ptr<Report> Compare(Request request) {
  auto report = std::make_unique<Report>(std::move(request.before), std::move(request.after));
  report->knows_required_checks = !request.required_checks.empty();
  const required::ReportedChecks reported_before(report->before);
  const required::ReportedChecks reported_after(report->after);
  report->at_risk = FindChecksAtRisk(reported_before, reported_after, request.required_checks);
  report->weakened_checks =
      FindWeakenedChecks(reported_before, reported_after, request.required_checks);
  report->definitions = std::move(request.definitions);
  DropLocallyCalled(*report);
  CompareScenarios(request, *report);
  report->partial = request.narrowed || !report->omissions.empty();
  AddSummaries(*report);
  BlameLosses(*report);
  report->never_running = NeverRunning(*report);
  report->unknowns = Unknowns(*report);
  CountUnknownJobs(*report);
  return report;
}

}  // namespace muster::diff

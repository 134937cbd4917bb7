#include "lib/edit/verdict.h"

#include <algorithm>
#include <cstddef>
#include <set>
#include <span>
#include <string>
#include <string_view>
#include <utility>

#include "absl/status/status.h"
#include "absl/strings/str_cat.h"
#include "lib/base/containers.h"
#include "lib/base/path.h"
#include "lib/base/status_macros.h"
#include "lib/base/text_edit.h"
#include "lib/base/wording.h"
#include "lib/diff/edits.h"
#include "lib/diff/omissions.h"
#include "lib/diff/report.h"
#include "lib/diff/scenario_diff.h"
#include "lib/edit/request.h"
#include "lib/edit/target.h"
#include "lib/plan/job.h"
#include "lib/plan/plan.h"
#include "lib/plan/scenario.h"

namespace muster::edit {
namespace {

using diff::Edit;
using plan::Job;
using Aspect = Edit::Aspect;

// The jobs that an edit should have left alone, by what would happen to them.
class SideEffects {
 public:
  void Add(std::string_view verb, const Job& job) {
    AppendUnique(names_[std::string(verb)], absl::StrCat("'", job.name, "'"));
  }

  absl::Status status() const {
    if (names_.empty()) return absl::OkStatus();
    return absl::FailedPreconditionError(
        "would also " + JoinMapped(names_, ", and ", [](const auto& it) {
          return absl::StrCat(it.first, " ", Enumerate(it.second, 5));
        }));
  }

 private:
  Groups<std::string, std::string> names_;
};

int EffectOf(const Edit& edit) {
  switch (edit.aspect) {
    case Aspect::kRunner:
      return Fix::kRunner;
    case Aspect::kTimeout:
      return Fix::kTimeout;
    case Aspect::kSetting:
      return Fix::kSettings;
    case Aspect::kList:
      return edit.of_run ? Fix::kWhenJobsRun : Fix::kNeeds;
    case Aspect::kStatus:
    case Aspect::kCondition:
      return Fix::kWhenJobsRun | Fix::kNeeds;
    // A runner or a timeout may be a value of the matrix, and any part may be unknown.
    case Aspect::kMatrix:
      return Fix::kRows | Fix::kRunner | Fix::kTimeout;
    case Aspect::kUnevaluated:
      return Fix::kAnything;
    case Aspect::kName:
    case Aspect::kShards:
    case Aspect::kPlace:
      break;
  }
  return Fix::kRows;
}

// Whether a job is defined or called where the target is, in its first levels.
bool SharesLevels(const Job& job, const Target& target, size_t depth) {
  return job.workflow == target.job->workflow && job.levels.size() >= depth &&
         std::ranges::equal(std::span(job.levels).first(depth),
                            std::span(target.job->levels).first(depth), {}, &plan::Level::job_id,
                            &plan::Level::job_id);
}

// Whether this stands for the target where a scenario knows less: its matrix, or a value of its
// row.
bool MayBeTarget(const Job& job, const Target& target) {
  return (job.unexpanded || !job.Matrix().IsFullyKnown()) &&
         SharesLevels(job, target, std::min(job.levels.size(), target.depth));
}

// Whether a change to the target itself is what the request asks for.
bool IsAsAsked(const diff::Change& change, const Request& request) {
  return std::ranges::all_of(change.edits, [&](const Edit& edit) {
    // Where the event or an input is not known, the job still may run.
    if (!request.timeout_minutes)
      return edit.is_of_condition() || edit.aspect == Aspect::kUnevaluated;
    return edit.aspect == Aspect::kTimeout || edit.aspect == Aspect::kMatrix ||
           edit.aspect == Aspect::kName || edit.aspect == Aspect::kUnevaluated;
  });
}

void AddSideEffects(const diff::ScenarioDiff& diff, const Target& target, const Request& request,
                    SideEffects& others) {
  const std::string& event = diff.scenario.event;
  const bool applies = !request.event || event == request.event || event == plan::kWorkflowCall;
  const auto is_meant = [&](const Job& job) {
    return applies && (target.Has(job) || MayBeTarget(job, target));
  };
  for (const Job* job : diff.removed) {
    if (request.timeout_minutes || !is_meant(*job)) others.Add("remove", *job);
  }
  for (const Job* job : diff.added) others.Add("add", *job);
  for (const diff::Change& change : diff.changed) {
    // A matrix that is not known gains the same entry on every event, and for every caller.
    const bool is_unknown_matrix =
        change.after->unexpanded && std::ranges::all_of(change.edits, [](const Edit& it) {
          return it.aspect == Aspect::kUnevaluated || it.aspect == Aspect::kTimeout;
        });
    if (!is_unknown_matrix && (!is_meant(*change.before) || !IsAsAsked(change, request)))
      others.Add("change", *change.before);
  }
}

// Whether the target is as asked in every scenario that knows its event.
bool Succeeds(const diff::Report& report, const Target& target, const Request& request) {
  const auto is_done = [&](const Job& job) {
    if (job.status == plan::Status::kSkipped || job.workflow != target.job->workflow ||
        !target.Has(job))
      return true;
    return request.timeout_minutes && job.timeout_minutes == request.timeout_minutes;
  };
  for (const diff::ScenarioDiff& diff : report.scenarios) {
    for (const diff::Change& change : diff.changed) {
      if (request.timeout_minutes && !diff.scenario.open && target.Has(*change.before) &&
          change.after->timeout_minutes != request.timeout_minutes)
        return false;
    }
  }
  return report.has_changes() && std::ranges::all_of(report.after, [&](const plan::Plan& plan) {
           return plan.scenario.open || (request.event && plan.scenario.event != request.event) ||
                  std::ranges::all_of(plan.jobs, is_done);
         });
}

}  // namespace

absl::Status CheckHarmless(const diff::Report& report) {
  if (report.breaks_a_workflow()) {
    const diff::Omission& broken = report.omissions.front();
    return absl::FailedPreconditionError(
        absl::StrCat("would break ", BaseName(broken.workflow), ": ", broken.cause.message));
  }
  if (!report.at_risk.empty())
    return absl::FailedPreconditionError(
        absl::StrCat("would take away the required check '", report.at_risk[0].check, "'"));
  if (!report.weakened_checks.empty()) {
    const diff::WeakenedCheck& weakened = report.weakened_checks[0];
    return absl::FailedPreconditionError(absl::StrCat("would stop the required check '",
                                                      weakened.check, "' from waiting for ",
                                                      Enumerate(weakened.jobs)));
  }
  return absl::OkStatus();
}

absl::Status CheckEdit(const diff::Report& report, const Target& target, const Request& request) {
  SideEffects others;
  for (const diff::ScenarioDiff& diff : report.scenarios)
    AddSideEffects(diff, target, request, others);
  RETURN_IF_ERROR(others.status());
  RETURN_IF_ERROR(CheckHarmless(report));
  if (Succeeds(report, target, request)) return absl::OkStatus();
  return absl::FailedPreconditionError("would not have that effect in every scenario");
}

Cautions CautionsOf(const diff::Report& report, const Target& target, const Request& request) {
  Cautions cautions;
  for (size_t i = 0; i < report.after.size(); ++i) {
    for (const Job& job : report.after[i].jobs) {
      if (job.status == plan::Status::kSkipped || job.workflow != target.job->workflow) continue;
      if (target.Has(job) && job.LimitMinutes() < job.timeout_minutes &&
          job.timeout_minutes == request.timeout_minutes)
        cautions.runner_limit = job.LimitMinutes();
      for (size_t depth = 0; depth < std::min(target.depth, job.levels.size()); ++depth) {
        const auto runs = [&](const Job& it) {
          return it.status != plan::Status::kSkipped && SharesLevels(it, target, depth + 1);
        };
        if (SharesLevels(job, target, depth) &&
            Contains(job.levels[depth].needs(), target.job->levels[depth].job_id) &&
            std::ranges::any_of(report.before[i].jobs, runs) &&
            std::ranges::none_of(report.after[i].jobs, runs))
          AppendUnique(cautions.see_it_skipped, job.levels[depth].job_id);
      }
    }
  }
  return cautions;
}

absl::Status CheckFix(const diff::Report& report, int effects) {
  RETURN_IF_ERROR(CheckHarmless(report));
  SideEffects others;
  for (const diff::ScenarioDiff& diff : report.scenarios) {
    for (const auto& [verb, jobs] :
         {std::pair("remove", &diff.removed), std::pair("add", &diff.added)}) {
      for (const Job* job : *jobs) {
        if ((effects & (Fix::kRows | Fix::kWhenJobsRun | Fix::kNeeds)) == 0) others.Add(verb, *job);
      }
    }
    for (const diff::Change& change : diff.changed) {
      if (std::ranges::any_of(change.edits,
                              [&](const Edit& it) { return (EffectOf(it) & effects) == 0; }))
        others.Add("change", *change.before);
    }
  }
  return others.status();
}

bool ChangesTheListOfJobs(const diff::Report& report) {
  const auto names = [](std::span<const plan::Plan> plans) {
    std::set<std::pair<std::string_view, std::string_view>> all;
    for (const plan::Plan& plan : plans) {
      for (const Job* job : diff::PresentJobs(plan)) all.emplace(job->workflow, job->name);
    }
    return all;
  };
  return names(report.before) != names(report.after);
}

}  // namespace muster::edit

#include "lib/api/edit_tool.h"

#include <algorithm>
#include <array>
#include <optional>
#include <span>
#include <utility>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "lib/api/cost_tool.h"
#include "lib/api/diff_tool.h"
#include "lib/api/inputs.h"
#include "lib/api/trial_edit.h"
#include "lib/base/status_macros.h"
#include "lib/edit/request.h"
#include "lib/edit/target.h"
#include "lib/host/process.h"
#include "lib/host/snapshot.h"
#include "lib/plan/job.h"
#include "lib/plan/plan.h"
#include "lib/plan/scenario.h"
#include "lib/planner/project.h"

namespace muster::api {
namespace {

absl::Status CheckRequest(const edit::Request& request) {
  if (request.event) RETURN_IF_ERROR(plan::CheckEvent(*request.event));
  const bool has_issue = !absl::StripAsciiWhitespace(request.issue).empty();
  if (request.timeout_minutes && (has_issue || request.review_by))
    return absl::InvalidArgumentError(
        "--issue and --until are for exclude; a timeout takes --reason");
  if (!request.timeout_minutes &&
      (has_issue != request.is_temporary() || (!has_issue && !request.event))) {
    return absl::InvalidArgumentError(
        "give --issue REF and --until DATE to exclude the job for now, or -e EVENT to take it off "
        "one event");
  }
  return absl::OkStatus();
}

bool HasItsTimeout(std::span<const plan::Plan> plans, const edit::Target& target,
                   const edit::Request& request) {
  return request.timeout_minutes && std::ranges::all_of(plans, [&](const plan::Plan& plan) {
           return (request.event && plan.scenario.event != request.event) ||
                  std::ranges::all_of(plan.jobs, [&](const plan::Job& job) {
                    return job.timeout_minutes == request.timeout_minutes ||
                           job.status == plan::Status::kSkipped || !target.Has(job);
                  });
         });
}

// Says what generates the target's row, if that is known only because steps were run or assumed.
std::optional<absl::Status> Generated(const Snapshot& snapshot, const edit::Target& target,
                                      const EditOptions& options) {
  Log quiet;
  const auto read = Diff({snapshot, snapshot}, {.project = options.trial.validate.project}, quiet);
  for (const plan::Plan& plan :
       read.ok() ? (*read)->report->after : std::span<const plan::Plan>()) {
    for (const plan::Job& job : plan.jobs) {
      if (job.unexpanded && job.workflow == target.job->workflow &&
          absl::StartsWith(target.job->JobIds() + "/", job.JobIds() + "/") && !plan.scenario.open)
        return edit::GeneratedElsewhere(target.name, std::array{&job}, /*is_certain=*/true);
    }
  }
  return std::nullopt;
}

}  // namespace

absl::StatusOr<EditResult> Edit(const Snapshot& snapshot, const EditOptions& options, Log& log) {
  const edit::Request& request = options.request;
  RETURN_IF_ERROR(CheckRequest(request));
  TrialOptions given = options.trial;
  // An exclusion is not expired on the day that it is made.
  if (request.review_by) given.validate.today = std::min(Today(), *request.review_by);
  EditResult result;
  ASSIGN_OR_RETURN(result.unchanged, Diff({snapshot, snapshot},
                                          {.project = given.validate.project,
                                           .scenario = given.validate.settings,
                                           .steps = given.steps},
                                          log));
  const planner::Project& project = result.unchanged->head;
  const std::vector<plan::Plan>& plans = result.unchanged->report->after;
  RETURN_IF_ERROR(planner::CheckWorkflowNames(request.workflows, std::array{&project}));
  ASSIGN_OR_RETURN(result.target, edit::FindTarget(plans, request));
  if (HasItsTimeout(plans, result.target, request)) return result;

  absl::StatusOr<TriedEdit> tried =
      Trial(snapshot, project, given).FirstExact(result.target, request, /*validates=*/true);
  if (!tried.ok()) return Generated(snapshot, result.target, options).value_or(tried.status());
  result.edit = *std::move(tried);
  if (!options.history.paths.empty()) {
    ASSIGN_OR_RETURN(result.costs, Cost(snapshot,
                                        {.project = given.validate.project,
                                         .settings = given.validate.settings,
                                         .steps = given.steps,
                                         .history = options.history},
                                        log));
  }
  return result;
}

}  // namespace muster::api

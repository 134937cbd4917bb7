#include <algorithm>
#include <set>
#include <string_view>
#include <utility>

#include "absl/container/flat_hash_set.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "lib/base/wording.h"
#include "lib/checks/check.h"
#include "lib/checks/inspection.h"
#include "lib/checks/sink.h"
#include "lib/expr/describe.h"
#include "lib/expr/unknown.h"
#include "lib/plan/events.h"
#include "lib/plan/job.h"
#include "lib/plan/plan.h"

namespace muster::checks {
namespace {

bool Cancels(const plan::Run& later, const plan::Run& earlier) {
  return later.concurrency != nullptr && expr::Truth(later.concurrency->cancels).is_true() &&
         expr::Display(later.concurrency->group) == expr::Display(earlier.concurrency->group) &&
         !absl::StrContains(expr::Display(later.concurrency->group), "github.run_");
}

// By workflow and id.
std::set<std::pair<std::string_view, std::string_view>> SkippedIn(const plan::Plan& plan) {
  std::set<std::pair<std::string_view, std::string_view>> skipped;
  for (const plan::Job& job : plan.jobs) {
    if (job.status == plan::Status::kSkipped && job.levels.size() == 1)
      skipped.emplace(job.workflow, job.levels[0].job_id);
  }
  return skipped;
}

void Run(const Inspection& inspection, Sink& found) {
  const auto ordinary = std::ranges::find(inspection.plans, plan::kPullRequest,
                                          [](const plan::Plan& it) { return it.scenario.name; });
  if (!inspection.labeled || ordinary == inspection.plans.end()) return;
  const auto skipped = SkippedIn(*inspection.labeled);
  absl::flat_hash_set<std::string_view> told;
  for (const bool required : {true, false}) {
    for (const plan::Job& job : ordinary->jobs) {
      if (job.status == plan::Status::kSkipped ||
          !skipped.contains({job.workflow, job.levels[0].job_id}))
        continue;
      const bool cancels =
          Cancels(*inspection.labeled->RunOf(job.workflow), *ordinary->RunOf(job.workflow));
      if (!(required ? inspection.IsRequired(job) : cancels) || !told.insert(job.workflow).second)
        continue;
      found.Warning(
          job.levels[0].visit->definition->condition_location, {{"job", job.levels[0].job_id}},
          absl::StrCat("adding any label to a pull request ", cancels ? "cancels its run and " : "",
                       "starts one that skips ", Quote(job.name),
                       required ? ", which then passes as a required check; test the pull "
                                  "request's labels, and not the event"
                                : "; add ${{ github.event.label.name }} to the concurrency group"));
    }
  }
}

}  // namespace

const Check kSkippedByLabel = {
    "skipped-by-label", "Any label replaces a pull request's run with one that skips its jobs.",
    "Run the job on every activity of the workflow, or move what a label starts into a workflow of "
    "its own.",
    Run};

}  // namespace muster::checks

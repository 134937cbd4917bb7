
#include <algorithm>
#include <string>
#include <string_view>
#include <vector>

#include "absl/container/flat_hash_set.h"
#include "absl/strings/str_cat.h"
#include "lib/base/containers.h"
#include "lib/base/wording.h"
#include "lib/checks/check.h"
#include "lib/checks/inspection.h"
#include "lib/checks/sink.h"
#include "lib/checks/written_jobs.h"
#include "lib/evaluate/job_scope.h"
#include "lib/expr/value.h"
#include "lib/plan/definition.h"
#include "lib/plan/events.h"
#include "lib/plan/plan.h"

namespace muster::checks {
namespace {

constexpr std::string_view kDraft = "github.event.pull_request.draft";
constexpr std::string_view kLabels = "github.event.pull_request.labels";

// The definitions that run on the ordinary pull request, which is no draft and has no label.
absl::flat_hash_set<const plan::Definition*> OrdinaryJobs(const Inspection& inspection,
                                                          const std::string& event) {
  absl::flat_hash_set<const plan::Definition*> jobs;
  for (const plan::Plan& plan : inspection.plans) {
    if (plan.scenario.open || plan.scenario.event != event || !plan.scenario.labels.empty())
      continue;
    for (const plan::Run& run : plan.runs) {
      for (const auto& visit : run.visits) jobs.insert(visit->definition.get());
    }
  }
  return jobs;
}

bool GatesOn(const WrittenJob& written, std::string_view path) {
  return std::ranges::any_of(
      written.reads, [&](const Read& it) { return it.IsInGate() && it.node->IsPath(path); });
}

bool SkipsDrafts(const WrittenJob& written) {
  evaluate::JobScope job(*written.workflow, *written.job);
  job.Assume(kDraft, expr::Value::Boolean(true));
  job.Assume("github.event_name",
             expr::Value::String(written.workflow->On(plan::kPullRequest) != nullptr
                                     ? plan::kPullRequest
                                     : plan::kPullRequestTarget));
  return !job.Runs().is_true();
}

void CheckRun(const plan::Run& run, const absl::flat_hash_set<const plan::Definition*>& ordinary,
              const Inspection& inspection, Sink& found) {
  if (!Contains(run.activity_types, "synchronize") && !Contains(run.activity_types, "opened"))
    return;
  std::vector<std::string> heard = run.activity_types;
  std::vector<std::string> drafts;
  std::vector<std::string> labels;
  for (const auto& visit : run.visits) {
    const WrittenJob* written = inspection.written.Of(visit.get());
    if (written == nullptr) continue;
    // Its other trigger for pull requests may listen.
    for (const workflow::Trigger& trigger : written->workflow->triggers) {
      for (const std::string& type : trigger.types) AppendUnique(heard, type);
    }
    const bool runs_ordinarily = ordinary.contains(visit->definition.get());
    if (runs_ordinarily && GatesOn(*written, kDraft) && SkipsDrafts(*written))
      AppendUnique(drafts, visit->job_ids);
    if (!runs_ordinarily && GatesOn(*written, kLabels)) AppendUnique(labels, visit->job_ids);
  }
  if (!drafts.empty() && !Contains(heard, "ready_for_review")) {
    found.Warning(run.trigger_location, {{"type", "ready_for_review"}},
                  absl::StrCat("a draft skips ", Enumerate(drafts, 3),
                               ", and marking it as ready starts no run, so it can merge untested; "
                               "add ready_for_review to `types`"));
  }
  if (!labels.empty() && !Contains(heard, "labeled")) {
    found.Note(
        run.trigger_location, {{"type", "labeled"}},
        absl::StrCat("a label is to start ", Enumerate(labels, 3),
                     ", but adding one starts no run until the next push; add labeled to `types`"));
  }
}

void Run(const Inspection& inspection, Sink& found) {
  for (const plan::Plan& plan : inspection.plans) {
    if (!plan.scenario.open || !plan::IsPullRequest(plan.scenario.event)) continue;
    const auto ordinary = OrdinaryJobs(inspection, plan.scenario.event);
    for (const plan::Run& run : plan.runs) CheckRun(run, ordinary, inspection, found);
  }
}

}  // namespace

const Check kMissingActivityType = {
    "missing-activity-type",
    "A job waits for a pull request's state, and a change of that starts no run.",
    "List `types` under the trigger: opened, synchronize, reopened, and ready_for_review or "
    "labeled.",
    Run};

}  // namespace muster::checks

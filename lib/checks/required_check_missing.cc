#include <algorithm>
#include <memory>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/strings/str_cat.h"
#include "lib/base/path.h"
#include "lib/base/source.h"
#include "lib/base/wording.h"
#include "lib/catalog/facts.h"
#include "lib/checks/check.h"
#include "lib/checks/inspection.h"
#include "lib/checks/sink.h"
#include "lib/checks/subject.h"
#include "lib/glob/glob.h"
#include "lib/host/snapshot.h"
#include "lib/plan/events.h"
#include "lib/plan/job.h"
#include "lib/required/merge_gate.h"
#include "lib/workflow/workflow.h"

namespace muster::checks {
namespace {

// The trigger of a job's workflow that has a say in which pull requests it runs on. Null if a
// push to any branch starts it too.
const workflow::Trigger* TriggerOf(const plan::Job& job, const Inspection& inspection) {
  const workflow::Workflow& workflow = *inspection.written.Of(job.levels[0].visit.get())->workflow;
  const workflow::Trigger* push = workflow.On(plan::kPush);
  if (push != nullptr && push->TakesBranch("topic")) return nullptr;
  return workflow.On(workflow.On(plan::kPullRequest) != nullptr ? plan::kPullRequest
                                                                : plan::kPullRequestTarget);
}

void CheckOtherBranches(const Inspection& inspection, const catalog::RequiredCheck& check,
                        Sink& found) {
  const required::Reporting reporting =
      inspection.gates->Find(check.name, required::Gate::kPullRequest);
  std::vector<std::string> patterns = check.other_branches;
  if (patterns.empty()) patterns.push_back(inspection.project.repository.default_branch);
  for (const std::string& pattern : patterns) {
    const absl::StatusOr<glob::Glob> branches = glob::Glob::Parse(pattern);
    const auto is_shut_out = [&](const plan::Job* job) {
      const workflow::Trigger* trigger = TriggerOf(*job, inspection);
      if (trigger == nullptr || !trigger->branches) return false;
      const auto is_within = [&](const glob::Glob& it) {
        return !trigger->branches->ignores && branches->Fits(it.Sample());
      };
      return !trigger->branches->Admits(branches->Sample()) &&
             std::ranges::none_of(trigger->branches->globs, is_within);
    };
    if (!branches.ok() || reporting.jobs.empty() ||
        !std::ranges::all_of(reporting.jobs, is_shut_out))
      continue;
    found.Warning(TriggerOf(*reporting.jobs[0], inspection)->branches->location,
                  {{"name", check.name}, {"branch", pattern}},
                  absl::StrCat("no job reports the required check '", check.name,
                               "' on a pull request into ", pattern, "; add that to `branches`"));
  }
}

std::string Hint(const Inspection& inspection, const std::string& check, required::Gate gate) {
  const std::vector<const plan::Job*> elsewhere =
      inspection.gates->Find(check, required::Gate::kPullRequest).jobs;
  if (!elsewhere.empty())
    return "; add merge_group to the `on` of " + BaseName(elsewhere[0]->workflow);
  const std::vector<std::string> names = inspection.gates->KnownNames(gate);
  const auto longer = std::ranges::find_if(names, [&](const std::string& name) {
    return name.starts_with(check + " (") || name.starts_with(check + " / ");
  });
  return longer == names.end()
             ? DidYouMean(check, names)
             : absl::StrCat("; that job's checks have names such as '", *longer, "'");
}

void Run(const Inspection& inspection, Sink& found) {
  if (!inspection.gates) return;
  const auto folder = std::make_shared<SourceFile>(std::string(kWorkflowFolder), "");
  for (const catalog::RequiredCheck& check : inspection.required_checks) {
    for (const required::Gate gate : inspection.gates->InUse(check.in_merge_queue)) {
      if (inspection.gates->Find(check.name, gate).level != required::Reporting::Level::kNever)
        continue;
      found.Warning(check.location.known() ? check.location : Location::WholeFile(*folder),
                    SubjectOf(check, gate),
                    absl::StrCat("no job reports the required check '", check.name, "' ",
                                 required::Describe(gate), Hint(inspection, check.name, gate)));
    }
    CheckOtherBranches(inspection, check, found);
  }
}

}  // namespace

const Check kRequiredCheckMissing = {
    "required-check-missing", "No job reports a required check.",
    "Require a name that a job reports, with its matrix values and callers, or rename the job. "
    "Waive a check that another app reports.",
    Run};

}  // namespace muster::checks

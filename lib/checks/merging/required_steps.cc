// Checks for required jobs whose steps prove less than they seem to: hidden-failure and
// untested-change.

#include <algorithm>
#include <span>
#include <string>
#include <vector>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"
#include "lib/base/text_edit.h"
#include "lib/base/unicode.h"
#include "lib/base/wording.h"
#include "lib/catalog/catalog.h"
#include "lib/checks/check.h"
#include "lib/checks/check_context.h"
#include "lib/checks/finding_list.h"
#include "lib/checks/step_finder.h"
#include "lib/plan/job.h"
#include "lib/plan/scenario.h"
#include "lib/steps/actions.h"
#include "lib/workflow/template.h"
#include "lib/workflow/workflow.h"

namespace muster::checks {
namespace {

// Returns the jobs that a required check reports or waits for.
std::vector<const plan::Job*> RequiredWork(const CheckContext& context) {
  std::vector<const plan::Job*> jobs;
  for (const catalog::RequiredCheck& check :
       context.reported ? context.required_checks : std::span<const catalog::RequiredCheck>()) {
    for (const auto& [key, job] : context.reported->AwaitedBy(check.name)) {
      if (context.written.Of(job->levels.back().visit.get()) != nullptr) jobs.push_back(job);
    }
  }
  return jobs;
}

// `shell` is null for the default, which on Windows is PowerShell.
bool LacksPipefail(const workflow::Template* shell, const plan::Job& job) {
  return shell == nullptr ? SystemOf(job) != "Windows" : shell->Raw() == "sh";
}

void CheckHiddenFailure(const CheckContext& context, FindingList& found) {
  for (const plan::Job* job : RequiredWork(context)) {
    const WrittenJob& written = *context.JobOf(job->levels.back());
    for (const JobStep& it : written.steps) {
      if (!it.facts->pipes_into_tee || it.step->continues_on_error) continue;
      const workflow::Template* given = ShellOf(written, *it.step);
      const std::string shell = given == nullptr ? "" : given->Raw();
      const bool has_options = shell.starts_with("bash ") && !absl::StrContains(shell, "pipefail");
      if (!has_options && !LacksPipefail(given, *job)) continue;
      found.Note(PlaceInScript("tee ", *it.step),
                 written.About("step", it.step->id.empty() ? it.step->name : it.step->id),
                 absl::StrCat("the required job ", Quote(written.job->name),
                              " passes even if the command before `| tee` fails, because its shell "
                              "has no pipefail. ",
                              has_options ? "Start the script with `set -o pipefail`"
                                          : "Give the step `shell: bash`"));
      if (!has_options) found.OfferShell(*it.step, "bash");
    }
  }
}

// Returns the checkout if the job runs a script on the base, and nothing of the pull request.
const workflow::Step* CheckoutOfBase(const WrittenJob& written) {
  const JobStep* checkout = nullptr;
  bool runs_code = false;
  for (const JobStep& it : written.steps) {
    if (it.facts->Runs("git fetch") || it.facts->Runs("gh")) return nullptr;
    runs_code |= checkout != nullptr && it.step->run && it.facts->runs_programs;
    if (it.facts->role != steps::Role::kCheckout) continue;
    const workflow::Binding* ref = FindFolded(it.step->with, "ref");
    if (ref != nullptr && !HasWord("${{github.sha}} ${{github.ref}}",
                                   absl::StrReplaceAll(ref->value.Raw(), {{" ", ""}})))
      return nullptr;
    checkout = &it;
  }
  const bool reads_pull_request = std::ranges::any_of(written.reads, [](const Read& it) {
    return (it.within->step || it.within->key == "env") && it.within->key != "if" &&
           (it.Under({"github", "event"}) || it.Under({"github", "head_ref"}));
  });
  return runs_code && !reads_pull_request ? checkout->step : nullptr;
}

void CheckUntestedChange(const CheckContext& context, FindingList& found) {
  for (const plan::Job* job : RequiredWork(context)) {
    const workflow::Workflow& root = *context.JobOf(job->levels[0])->workflow;
    if (root.On(plan::kPullRequestTarget) == nullptr || root.On(plan::kPullRequest) != nullptr)
      continue;
    const WrittenJob& written = *context.JobOf(job->levels.back());
    // To check out the head here would give a fork's code the secrets.
    const workflow::Step* checkout = CheckoutOfBase(written);
    if (checkout == nullptr) continue;
    found.Note(
        checkout->uses_location, {{"job", written.job->name}},
        absl::StrCat(
            "on pull_request_target this checks out the default branch, so the required job ",
            Quote(written.job->name), " does not test the change. Run it on pull_request instead"));
    // A pull request from a fork would then get no secrets, and a token that can only read.
    if (!absl::StrContains(root.source->text(), "secrets") &&
        !absl::StrContains(root.source->text(), "write"))
      found.OfferWord(root.On(plan::kPullRequestTarget)->location, plan::kPullRequestTarget,
                      std::string(plan::kPullRequest), Fix::kAnything);
  }
}

}  // namespace

const Check kHiddenFailure = {
    "hidden-failure", "In a required job, a pipe into `tee` hides the failure of a command.",
    "The default shell has no pipefail. Give the step `shell: bash`, which has it.",
    CheckHiddenFailure};

const Check kUntestedChange = {
    "untested-change",
    "A required job of pull_request_target tests the default branch, not the change.",
    "Run tests on pull_request. Do not check out the head on pull_request_target, which has "
    "secrets.",
    CheckUntestedChange};

}  // namespace muster::checks

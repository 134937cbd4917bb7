#include <algorithm>
#include <string>

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "lib/base/path.h"
#include "lib/base/unicode.h"
#include "lib/base/wording.h"
#include "lib/checks/check.h"
#include "lib/checks/inspection.h"
#include "lib/checks/sink.h"
#include "lib/plan/events.h"
#include "lib/workflow/workflow.h"

namespace muster::checks {
namespace {

// Called workflows can read a dispatch's inputs from the event.
bool Reads(const workflow::Workflow& workflow, const std::string& input, bool or_callees) {
  if (workflow.inputs_read.contains("*") ||
      workflow.inputs_read.contains(absl::AsciiStrToLower(input)))
    return true;
  return or_callees && std::ranges::any_of(workflow.jobs, [&](const workflow::JobSpec& job) {
           return job.call && (job.call->callee == nullptr ||
                               Reads(*job.call->callee, input, /*or_callees=*/false));
         });
}

void CheckRemoteCall(const workflow::Call& call, Sink& found) {
  if (call.callee == nullptr || !call.callee->remote) return;
  for (const workflow::Binding& passed : call.with) {
    const workflow::Input* input =
        FindFolded(call.callee->On(plan::kWorkflowCall)->inputs, passed.name);
    if (input->required || Reads(*call.callee, passed.name, /*or_callees=*/false)) continue;
    found.Note(passed.location, {{"workflow", BaseName(call.path)}, {"input", passed.name}},
               absl::StrCat(BaseName(call.path), " never reads input ", Quote(passed.name)));
  }
}

void Run(const Inspection& inspection, Sink& found) {
  for (const workflow::Workflow* workflow : inspection.project.library.Usable()) {
    for (const workflow::Trigger& trigger : workflow->triggers) {
      for (const workflow::Input& input : trigger.inputs) {
        if (Reads(*workflow, input.name, /*or_callees=*/trigger.name == plan::kWorkflowDispatch))
          continue;
        found.Note(input.location, {{"trigger", trigger.name}, {"input", input.name}},
                   absl::StrCat(trigger.name, " input ", Quote(input.name), " is never read"));
      }
    }
    for (const workflow::JobSpec& job : workflow->jobs) {
      if (job.call) CheckRemoteCall(*job.call, found);
    }
  }
}

}  // namespace

const Check kUnreadInput = {
    "unread-input", "No expression reads an input.",
    "Remove the input, or look for a misspelling where it was meant to be read.", Run};

}  // namespace muster::checks

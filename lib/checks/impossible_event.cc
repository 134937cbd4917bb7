#include <string>
#include <vector>

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "lib/base/containers.h"
#include "lib/base/wording.h"
#include "lib/checks/check.h"
#include "lib/checks/expressions.h"
#include "lib/checks/inspection.h"
#include "lib/checks/sink.h"
#include "lib/checks/subject.h"
#include "lib/plan/events.h"
#include "lib/workflow/workflow.h"

namespace muster::checks {
namespace {

void Run(const Inspection& inspection, Sink& found) {
  std::vector<std::string> events = NamesOf(plan::Events());
  events.emplace_back("dynamic");  // Of workflows that GitHub makes itself.
  for (const workflow::Workflow* workflow : inspection.project.library.Usable()) {
    for (const Comparison& comparison : ComparisonsWith(*workflow, "github.event_name")) {
      const std::string event = absl::AsciiStrToLower(comparison.text);
      const Subject subject = {{"event", comparison.text}};
      if (!Contains(events, event) && !event.empty()) {
        found.Warning(
            comparison.location, subject,
            absl::StrCat("there is no event ", Quote(comparison.text), DidYouMean(event, events)));
      } else if (event == plan::kWorkflowCall && comparison.decides) {
        found.Warning(
            comparison.location, subject,
            "the event is never 'workflow_call': a called workflow has its caller's event");
      } else if (comparison.decides && workflow->On(plan::kWorkflowCall) == nullptr &&
                 workflow->On(event) == nullptr) {
        found.Report(
            comparison.is_alternative ? Severity::kNote : Severity::kWarning, comparison.location,
            subject,
            absl::StrCat("the event is never ", Quote(comparison.text), ": this workflow runs on ",
                         Enumerate(NamesOf(workflow->triggers))));
      }
    }
  }
}

}  // namespace

const Check kImpossibleEvent = {
    "impossible-event", "An expression compares with an event that cannot occur.",
    "Correct the event's name, add it to the workflow's `on`, or remove the comparison.", Run};

}  // namespace muster::checks

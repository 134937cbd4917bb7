#include <string>
#include <vector>

#include "absl/container/flat_hash_set.h"
#include "absl/strings/str_cat.h"
#include "lib/base/containers.h"
#include "lib/base/unicode.h"
#include "lib/base/wording.h"
#include "lib/checks/check.h"
#include "lib/checks/expressions.h"
#include "lib/checks/inspection.h"
#include "lib/checks/sink.h"
#include "lib/cron/cron.h"
#include "lib/plan/events.h"
#include "lib/workflow/workflow.h"

namespace muster::checks {
namespace {

void Run(const Inspection& inspection, Sink& found) {
  for (const workflow::Workflow* workflow : inspection.project.library.Usable()) {
    if (workflow->On(plan::kWorkflowCall) != nullptr) continue;
    std::vector<std::string> crons;
    if (const workflow::Trigger* trigger = workflow->On(plan::kSchedule)) {
      crons =
          Mapped(trigger->schedules, [](const workflow::Schedule& it) { return it.cron.text(); });
    }
    absl::flat_hash_set<std::string> folded;
    for (const std::string& cron : crons) folded.insert(FoldCase(cron));
    for (const Comparison& comparison : ComparisonsWith(*workflow, "github.event.schedule")) {
      if (comparison.text.empty() || folded.contains(FoldCase(cron::Normalize(comparison.text))) ||
          (crons.empty() && !comparison.decides))
        continue;
      found.Warning(
          comparison.location, {{"cron", comparison.text}},
          absl::StrCat("the cron is never ", Quote(comparison.text), ": this workflow has ",
                       crons.empty() ? "no schedule" : Enumerate(Mapped(crons, Quote))));
    }
  }
}

}  // namespace

const Check kImpossibleCron = {
    "impossible-cron", "An expression compares with a cron that the workflow does not have.",
    "Compare with a cron just as `on.schedule` has it, or add this one there.", Run};

}  // namespace muster::checks

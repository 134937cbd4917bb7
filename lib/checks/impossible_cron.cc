#include <algorithm>
#include <string>
#include <vector>

#include "absl/strings/str_cat.h"
#include "lib/actions/workflow.h"
#include "lib/base/containers.h"
#include "lib/base/diagnostics.h"
#include "lib/base/unicode.h"
#include "lib/base/wording.h"
#include "lib/checks/check.h"
#include "lib/checks/expressions.h"
#include "lib/checks/subject.h"
#include "lib/cron/cron.h"
#include "lib/plan/events.h"

namespace muster::checks {
namespace {

void Run(const Subject& subject, Diagnostics& found) {
  for (const actions::Workflow* workflow : subject.project.library.Usable()) {
    if (workflow->On(plan::kWorkflowCall) != nullptr) continue;
    std::vector<std::string> crons;
    if (const actions::Trigger* trigger = workflow->On(plan::kSchedule)) {
      crons =
          Mapped(trigger->schedules, [](const actions::Schedule& it) { return it.cron.text(); });
    }
    for (const Comparison& comparison : ComparisonsWith(*workflow, "github.event.schedule")) {
      const auto same = [&](const std::string& cron) {
        return EqualsFolded(cron, cron::Normalize(comparison.text));
      };
      if (comparison.text.empty() || std::ranges::any_of(crons, same) ||
          (crons.empty() && !comparison.decides))
        continue;
      found.Warning(
          comparison.location,
          absl::StrCat("the cron is never ", Quote(comparison.text), ": this workflow has ",
                       crons.empty() ? "no schedule" : Enumerate(Mapped(crons, Quote))));
    }
  }
}

}  // namespace

const Check kImpossibleCron = {
    "impossible-cron", "An expression compares with a cron that the workflow does not have.", Run};

}  // namespace muster::checks

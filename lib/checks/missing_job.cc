#include "absl/strings/str_cat.h"
#include "lib/base/containers.h"
#include "lib/base/unicode.h"
#include "lib/base/wording.h"
#include "lib/catalog/facts.h"
#include "lib/checks/check.h"
#include "lib/checks/inspection.h"
#include "lib/checks/sink.h"
#include "lib/plan/scenario.h"
#include "lib/workflow/workflow.h"

namespace muster::checks {
namespace {

// One catalog may serve branches with different workflows, so a workflow that is absent is fine.
template <typename Fact>
void Require(const Inspection& inspection, const Fact& fact, Sink& found) {
  if (fact.workflow.empty() || fact.job.empty()) return;
  for (const workflow::Workflow* workflow : inspection.project.library.Usable()) {
    if (!plan::NamesWorkflow(fact.workflow, workflow->path) ||
        FindFolded(workflow->jobs, fact.job) != nullptr)
      continue;
    found.Warning(fact.location, {{"workflow", fact.workflow}, {"job", fact.job}},
                  absl::StrCat(fact.workflow, " has no job ", Quote(fact.job),
                               DidYouMean(fact.job, NamesOf(workflow->jobs))));
  }
}

void Run(const Inspection& inspection, Sink& found) {
  const catalog::WorkflowFacts& facts = inspection.catalog().facts;
  for (const catalog::Feed& feed : facts.feeds) Require(inspection, feed, found);
  for (const catalog::Assumption& assumption : facts.assumptions)
    Require(inspection, assumption, found);
}

}  // namespace

const Check kMissingJob = {"missing-job",
                           "A feed or an assumption names a job that its workflow lacks.",
                           "Set `job` to the job's id in the workflow, or remove the entry.", Run};

}  // namespace muster::checks

#include <string>
#include <vector>

#include "absl/container/flat_hash_set.h"
#include "absl/strings/str_cat.h"
#include "lib/base/containers.h"
#include "lib/base/unicode.h"
#include "lib/base/wording.h"
#include "lib/catalog/catalog.h"
#include "lib/catalog/hints.h"
#include "lib/checks/check.h"
#include "lib/checks/inspection.h"
#include "lib/checks/sink.h"
#include "lib/plan/hosted_runners.h"
#include "lib/plan/job.h"
#include "lib/plan/plan.h"

namespace muster::checks {
namespace {

void Run(const Inspection& inspection, Sink& found) {
  std::vector<std::string> declared;
  for (const catalog::Runner& runner : inspection.catalog().runners)
    Append(declared, runner.labels);
  if (declared.empty()) return;
  // GitHub gives these to self-hosted runners by itself.
  absl::flat_hash_set<std::string> told;
  for (const char* label : {"self-hosted", "linux", "macos", "windows", "x64", "arm", "arm64"})
    told.insert(FoldCase(label));
  for (const std::string& label : declared) told.insert(FoldCase(label));
  catalog::HintBudget budget;
  for (const plan::Plan& plan : inspection.plans) {
    for (const plan::Job& job : plan.jobs) {
      if (!job.runner || plan::FindHostedRunner(*job.runner) ||
          inspection.IsRemote(job.runner_location))
        continue;
      for (const std::string& label : *job.runner) {
        if (!told.insert(FoldCase(label)).second) continue;
        found.Warning(job.runner_location, {{"label", label}},
                      absl::StrCat("the catalog declares no runner ", Quote(label),
                                   DidYouMean(label, budget.Afford(label, declared))));
      }
    }
  }
}

}  // namespace

const Check kUndeclaredRunner = {"undeclared-runner",
                                 "A job runs on a label that the catalog's runners lack.",
                                 "Correct the label, or add it to the catalog's `runners`. A job "
                                 "whose label no runner has never starts.",
                                 Run};

}  // namespace muster::checks

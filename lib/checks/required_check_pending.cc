#include <algorithm>
#include <memory>

#include "absl/strings/str_cat.h"
#include "lib/base/unicode.h"
#include "lib/catalog/facts.h"
#include "lib/checks/check.h"
#include "lib/checks/inspection.h"
#include "lib/checks/sink.h"
#include "lib/checks/subject.h"
#include "lib/expr/source.h"
#include "lib/plan/job.h"
#include "lib/required/merge_gate.h"

namespace muster::checks {
namespace {

// Unknown to us, but the same for every change.
bool IsFixed(const std::shared_ptr<const expr::Source>& source) {
  return source->name.starts_with("github.repository") ||
         source->name.starts_with("github.event.repository") || source->name.starts_with("vars.");
}

void Run(const Inspection& inspection, Sink& found) {
  if (!inspection.gates) return;
  for (const catalog::RequiredCheck& check : inspection.required_checks) {
    for (const required::Gate gate : inspection.gates->InUse()) {
      const required::Reporting reporting = inspection.gates->Find(check.name, gate);
      if (reporting.level != required::Reporting::Level::kSometimes || !reporting.obstacle)
        continue;
      // A second workflow with the opposite filter is GitHub's own remedy.
      const auto elsewhere = [&](const plan::Job* job) {
        return job->workflow != reporting.jobs[0]->workflow;
      };
      if (std::ranges::any_of(reporting.jobs, elsewhere) ||
          (!reporting.obstacle->sources.empty() &&
           std::ranges::all_of(reporting.obstacle->sources, IsFixed)))
        continue;
      found.Warning(
          reporting.obstacle->location, SubjectOf(check, gate),
          absl::StrCat("the required check '", check.name, "' can stay pending ",
                       required::Describe(gate), ": ", Ellipsize(reporting.obstacle->text, 300)));
    }
  }
}

}  // namespace

const Check kRequiredCheckPending = {
    "required-check-pending", "A skip can leave a required check pending.",
    "A workflow that does not start reports nothing, and a skipped matrix or call reports only its "
    "bare name. Require a job that always reports and needs the others.",
    Run};

}  // namespace muster::checks

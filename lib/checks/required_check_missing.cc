#include <algorithm>
#include <string>
#include <vector>

#include "absl/strings/str_cat.h"
#include "lib/base/snapshot.h"
#include "lib/base/source.h"
#include "lib/base/wording.h"
#include "lib/catalog/facts.h"
#include "lib/checks/check.h"
#include "lib/checks/inspection.h"
#include "lib/checks/sink.h"
#include "lib/checks/subject.h"
#include "lib/required/merge_gate.h"

namespace muster::checks {
namespace {

std::string Hint(const std::string& check, const std::vector<std::string>& names) {
  const auto longer = std::ranges::find_if(names, [&](const std::string& name) {
    return name.starts_with(check + " (") || name.starts_with(check + " / ");
  });
  return longer == names.end()
             ? DidYouMean(check, names)
             : absl::StrCat("; that job's checks have names such as '", *longer, "'");
}

void Run(const Inspection& inspection, Sink& found) {
  if (!inspection.gates) return;
  for (const catalog::RequiredCheck& check : inspection.required_checks) {
    for (const required::Gate gate : inspection.gates->InUse()) {
      if (inspection.gates->Find(check.name, gate).level != required::Reporting::Level::kNever)
        continue;
      found.Warning(check.location.known() ? check.location
                                           : Location::WholeFile(std::string(kWorkflowFolder)),
                    SubjectOf(check, gate),
                    absl::StrCat("no job reports the required check '", check.name, "' ",
                                 required::Describe(gate),
                                 Hint(check.name, inspection.gates->KnownNames(gate))));
    }
  }
}

}  // namespace

const Check kRequiredCheckMissing = {
    "required-check-missing", "No job reports a required check.",
    "Require a name that a job reports, with its matrix values and callers, or rename the job. "
    "Waive a check that another app reports.",
    Run};

}  // namespace muster::checks

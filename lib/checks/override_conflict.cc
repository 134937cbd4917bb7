#include <cstdint>

#include "absl/strings/str_cat.h"
#include "lib/checks/check.h"
#include "lib/checks/inspection.h"
#include "lib/checks/sink.h"
#include "lib/checks/subject.h"

namespace muster::checks {
namespace {

void Run(const Inspection& inspection, Sink& found) {
  for (const auto& [rules, clash] : inspection.usage.clashes) {
    const auto& [loser, winner] = rules;
    const int64_t winner_rows = inspection.usage.Of(*winner).rows;
    // An exception after the general case is the usual way to write them, as is overriding an
    // import.
    const bool refines =
        clash.rows == winner_rows && winner_rows < inspection.usage.Of(*loser).rows;
    if (refines || loser->location.path() != winner->location.path()) continue;
    Subject subject = SubjectOf(*winner);
    subject["earlier"] = Describe(loser->where);
    subject["setting"] = clash.setting;
    found.Warning(winner->location, subject,
                  absl::StrCat("this override and the one at ", loser->location.FileAndLine(),
                               " conflict on the ", clash.setting, " of ", clash.example,
                               "; this one wins only because it comes later"));
  }
}

}  // namespace

const Check kOverrideConflict = {
    "override-conflict",
    "Two overrides give the same rows different values, and only their order decides.",
    "Narrow one override so that they share no rows, or make the later one a special case of the "
    "earlier.",
    Run};

}  // namespace muster::checks

#include <optional>

#include "absl/strings/str_cat.h"
#include "absl/time/civil_time.h"
#include "lib/base/date.h"
#include "lib/checks/check.h"
#include "lib/checks/inspection.h"
#include "lib/checks/sink.h"
#include "lib/checks/subject.h"
#include "lib/filter/rules.h"

namespace muster::checks {
namespace {

void Run(const Inspection& inspection, Sink& found) {
  for (const filter::Rule& rule : inspection.catalog().rules) {
    const std::optional<absl::CivilDay> last_day = ParseDate(rule.expires);
    if (!last_day || *last_day >= inspection.today) continue;
    Subject subject = SubjectOf(rule);
    subject["expires"] = rule.expires;
    found.Warning(
        rule.location, subject,
        absl::StrCat("this exclude expired on ", rule.expires,
                     ", and still applies; remove it or set a new date (", rule.reason, ")"));
  }
}

}  // namespace

const Check kExpiredExclude = {
    "expired-exclude", "An exclude of the catalog is past its date.",
    "The exclude still applies. Remove it if its cause is gone, or set a later `expires`.", Run};

}  // namespace muster::checks

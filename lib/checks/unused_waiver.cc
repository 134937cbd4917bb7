#include <string>
#include <vector>

#include "absl/strings/str_cat.h"
#include "lib/base/containers.h"
#include "lib/base/diagnostics.h"
#include "lib/base/wording.h"
#include "lib/catalog/upkeep.h"
#include "lib/checks/check.h"
#include "lib/checks/inspection.h"

namespace muster::checks {
namespace {

void Run(const Inspection& inspection, Diagnostics& found) {
  // With workflows left out, what a waiver is for may be among them.
  if (!inspection.is_whole()) return;
  const std::vector<std::string> ids =
      Mapped(AllChecks(), [](const Check* check) { return std::string(check->name); });
  for (const catalog::Waiver& waiver : inspection.catalog().upkeep.waivers) {
    if (!Contains(ids, waiver.check)) {
      found.Warning(waiver.location,
                    absl::StrCat("this waiver names an ", UnknownName("check", waiver.check, ids)));
    } else if (!inspection.used_waivers.contains(&waiver)) {
      found.Warning(waiver.location, absl::StrCat("this waiver of ", waiver.check,
                                                  " is unused; remove it (", waiver.reason, ")"));
    }
  }
}

}  // namespace

const Check kUnusedWaiver = {"unused-waiver", "A waiver silences nothing.", Run};

}  // namespace muster::checks

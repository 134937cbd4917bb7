#include <string>
#include <vector>

#include "absl/strings/str_cat.h"
#include "lib/base/containers.h"
#include "lib/base/wording.h"
#include "lib/catalog/upkeep.h"
#include "lib/checks/check.h"
#include "lib/checks/inspection.h"
#include "lib/checks/refused_files.h"
#include "lib/checks/sink.h"
#include "lib/checks/subject.h"

namespace muster::checks {
namespace {

void Run(const Inspection& inspection, Sink& found) {
  // With workflows left out, what a waiver is for may be among them.
  if (inspection.narrowed) return;
  const std::vector<std::string> ids =
      Mapped(AllChecks(), [](const Check* check) { return std::string(check->name); });
  for (const catalog::Waiver& waiver : inspection.catalog().upkeep.waivers) {
    const Subject subject = {
        {"check", waiver.check}, {"file", waiver.file}, {"message", waiver.message}};
    if (!Contains(ids, waiver.check)) {
      found.Warning(waiver.location, subject,
                    absl::StrCat("this waiver names an ", UnknownName("check", waiver.check, ids)));
    } else if (!inspection.used_waivers.contains(&waiver) &&
               !MayHaveMissed(inspection, waiver.check, waiver.file)) {
      found.Warning(waiver.location, subject,
                    absl::StrCat("this waiver of ", waiver.check, " is unused; remove it (",
                                 waiver.reason, ")"));
    }
  }
}

}  // namespace

const Check kUnusedWaiver = {"unused-waiver", "A waiver silences nothing.",
                             "Remove the waiver if its finding is mended. Otherwise correct its "
                             "`check`, `file` or `message`.",
                             Run};

}  // namespace muster::checks

#include <string_view>

#include "absl/strings/str_cat.h"
#include "lib/catalog/usage.h"
#include "lib/checks/check.h"
#include "lib/checks/inspection.h"
#include "lib/checks/sink.h"
#include "lib/checks/subject.h"
#include "lib/filter/rules.h"

namespace muster::checks {
namespace {

void Run(const Inspection& inspection, Sink& found) {
  if (!inspection.usage.complete) return;
  for (const filter::Rule& rule : inspection.catalog().rules) {
    const catalog::Usage::OfRule use = inspection.usage.Of(rule);
    if (use.decided) continue;
    std::string_view why = "changes nothing: earlier rules already remove its rows";
    if (rule.kind == filter::Rule::Kind::kOverride)
      why =
          "changes nothing: its rows are removed, have these values already, or get others from a "
          "later override";
    if ((rule.kind == filter::Rule::Kind::kKeep || rule.kind == filter::Rule::Kind::kSample) &&
        !use.removed)
      why = "changes nothing: it keeps every row";
    if (!use.matched) why = "matches no row of any matrix";
    found.Warning(rule.location, SubjectOf(rule), absl::StrCat("this ", rule.noun(), " ", why));
  }
}

}  // namespace

const Check kIdleRule = {"idle-rule", "A rule of the catalog matches nothing, or changes nothing.",
                         "Correct what the rule selects, or remove it.", Run};

}  // namespace muster::checks

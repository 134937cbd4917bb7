#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "lib/checks/check.h"
#include "lib/checks/inspection.h"
#include "lib/checks/sink.h"
#include "lib/checks/subject.h"
#include "lib/filter/rules.h"

namespace muster::checks {
namespace {

void Run(const Inspection& inspection, Sink& found) {
  for (const filter::Rule& rule : inspection.catalog().rules) {
    if (rule.kind != filter::Rule::Kind::kExclude ||
        !absl::StripAsciiWhitespace(rule.issue).empty())
      continue;
    found.Warning(
        rule.location, SubjectOf(rule),
        absl::StrCat("this exclude has no `issue`, so nothing tracks it (", rule.reason, ")"));
  }
}

}  // namespace

const Check kExcludeWithoutIssue = {
    "exclude-without-issue", "An exclude of the catalog names no issue.",
    "Set the exclude's `issue` to where the work to remove it is tracked.", Run};

}  // namespace muster::checks

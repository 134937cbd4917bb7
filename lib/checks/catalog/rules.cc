// Checks that the catalog loads and that its rules are sound: invalid-catalog, idle-rule,
// override-conflict, expired-exclude and exclude-without-issue.

#include "lib/filter/rules.h"

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "absl/time/civil_time.h"
#include "lib/base/date.h"
#include "lib/base/text_edit.h"
#include "lib/catalog/rule_text.h"
#include "lib/catalog/usage.h"
#include "lib/checks/check.h"
#include "lib/checks/check_context.h"
#include "lib/checks/finding_list.h"
#include "lib/checks/reminders.h"

namespace muster::checks {
namespace {

void CheckInvalidCatalog(const CheckContext& context, FindingList& found) {
  found.ForwardAll(context.catalog_problems);
}

void CheckIdleRule(const CheckContext& context, FindingList& found) {
  if (!context.usage.complete) return;
  for (const filter::Rule& rule : context.catalog().rules) {
    const catalog::Usage::OfRule use = context.usage.Of(rule);
    if (use.decided) continue;
    std::string_view why = "changes nothing: earlier rules already remove its rows";
    if (rule.kind == filter::Rule::Kind::kOverride)
      why =
          "changes nothing: its rows are removed, already have these values, or get other values "
          "from a later override";
    if ((rule.kind == filter::Rule::Kind::kKeep || rule.kind == filter::Rule::Kind::kSample) &&
        !use.removed)
      why = "changes nothing: it keeps every row";
    if (!use.matched) why = "matches no row of any matrix";
    found.Warning(rule.location, SubjectOf(rule),
                  absl::StrCat("this ", rule.noun(), " ", why, ". Correct it, or remove it"));
    if (use.matched)
      found.Offer("Remove the rule", {catalog::RemoveRule(rule.location)}, Fix::kNothing);
  }
}

void CheckOverrideConflict(const CheckContext& context, FindingList& found) {
  for (const auto& [rules, clash] : context.usage.clashes) {
    const auto& [loser, winner] = rules;
    const int64_t winner_rows = context.usage.Of(*winner).rows;
    // An exception after the general case is the usual way to write them, as is overriding an
    // import.
    const bool refines = clash.rows == winner_rows && winner_rows < context.usage.Of(*loser).rows;
    if (refines || loser->location.path() != winner->location.path()) continue;
    Subject subject = SubjectOf(*winner);
    subject["earlier"] = Describe(loser->where);
    subject["setting"] = clash.setting;
    found.Warning(
        winner->location, subject,
        absl::StrCat(
            "this override and the one at ", loser->location.FileAndLine(), " conflict on the ",
            clash.setting, " of ", clash.example,
            "; this one wins only because it comes later. Narrow the `where` of one of them"));
  }
}

void CheckExpiredExclude(const CheckContext& context, FindingList& found) {
  for (const filter::Rule& rule : context.catalog().rules) {
    const std::optional<absl::CivilDay> last_day = ParseDate(rule.expires);
    if (!last_day || *last_day >= context.today) continue;
    Subject subject = SubjectOf(rule);
    subject["expires"] = rule.expires;
    found.Warning(rule.location, subject,
                  absl::StrCat("this exclude expired on ", rule.expires, " but still applies (",
                               rule.reason, "). Remove it, or set a later `expires`"));
    found.Offer("Remove the exclude", {catalog::RemoveRule(rule.location)}, Fix::kAnything);
  }
  for (const Reminder& reminder : FindReminders(context.project.library.Usable())) {
    if (!reminder.review_by.ok()) {
      found.Warning(
          reminder.location, {{"job", reminder.job}, {"what", reminder.what}},
          absl::StrCat("this exclusion cannot expire: ", reminder.review_by.status().message()));
      continue;
    }
    if (*reminder.review_by >= context.today) continue;
    const std::string day = absl::FormatCivilTime(*reminder.review_by);
    found.Warning(reminder.location,
                  {{"job", reminder.job}, {"what", reminder.what}, {"expires", day}},
                  absl::StrCat("this exclusion was to be reviewed by ", day, " but still applies (",
                               reminder.comment, "). Undo it, or write a later date"));
    found.Offer("Undo the exclusion", reminder.undo, Fix::kAnything);
  }
}

void CheckExcludeWithoutIssue(const CheckContext& context, FindingList& found) {
  for (const filter::Rule& rule : context.catalog().rules) {
    if (rule.kind != filter::Rule::Kind::kExclude ||
        !absl::StripAsciiWhitespace(rule.issue).empty())
      continue;
    found.Warning(rule.location, SubjectOf(rule),
                  absl::StrCat("this exclude has no `issue`, so nothing tracks it (", rule.reason,
                               "). Set `issue` to a link or a number"));
  }
}

}  // namespace

const Check kInvalidCatalog = {"invalid-catalog", "The catalog does not load.",
                               "Fix the field that the message names. Until then gather fails, and "
                               "the workflows are checked without the catalog.",
                               CheckInvalidCatalog};

const Check kIdleRule = {"idle-rule", "A rule of the catalog matches nothing, or changes nothing.",
                         "Correct what the rule selects, or remove it.", CheckIdleRule};

const Check kOverrideConflict = {
    "override-conflict",
    "Two overrides give the same rows different values, and only their order decides.",
    "Narrow one override so that they share no rows, or make the later one a special case of the "
    "earlier.",
    CheckOverrideConflict};

const Check kExpiredExclude = {
    "expired-exclude", "An exclude is past its date.",
    "The exclude still applies. Remove it if its cause is gone, or give it a later date.",
    CheckExpiredExclude};

const Check kExcludeWithoutIssue = {
    "exclude-without-issue", "An exclude of the catalog names no issue.",
    "Set `issue` to the issue that tracks the work to remove the exclude.",
    CheckExcludeWithoutIssue};

}  // namespace muster::checks

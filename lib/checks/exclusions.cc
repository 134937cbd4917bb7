#include "lib/checks/exclusions.h"

#include <algorithm>
#include <cstddef>
#include <initializer_list>
#include <span>
#include <string>
#include <string_view>
#include <tuple>
#include <utility>
#include <vector>

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/strip.h"
#include "lib/base/date.h"
#include "lib/base/source.h"
#include "lib/checks/check_context.h"
#include "lib/checks/expressions/analysis.h"
#include "lib/checks/finding_list.h"
#include "lib/checks/reminders.h"
#include "lib/expr/describe.h"
#include "lib/expr/value.h"
#include "lib/filter/rules.h"
#include "lib/workflow/library.h"
#include "lib/workflow/workflow.h"
#include "re2/re2.h"

namespace muster::checks {
namespace {

// Returns the comment at the end of a line, or else the comment lines right above it.
std::string CommentAt(const workflow::Library& library, const Location& place) {
  const auto file = std::ranges::find(library.files(), place.file,
                                      [](const auto& it) { return it.source.get(); });
  if (file == library.files().end() || file->document == nullptr) return "";
  const std::string_view trailing = file->document->CommentOn(place.line()).text();
  if (const size_t start = trailing.find_first_not_of("# \t"); start != std::string_view::npos)
    return std::string(absl::StripAsciiWhitespace(trailing.substr(start)));
  std::string comment;
  for (int above = place.line() - 1; above > 0; --above) {
    std::string_view text = absl::StripAsciiWhitespace(place.file->Line(above));
    if (comment.empty() && text == "exclude:") continue;
    if (!absl::ConsumePrefix(&text, "#")) break;
    comment = absl::StrCat(text, " ", comment);
  }
  absl::RemoveExtraAsciiWhitespace(&comment);
  return comment;
}

Exclusion FromComment(const workflow::Library& library, Exclusion::Kind kind, std::string what,
                      std::initializer_list<Location> places) {
  Exclusion exclusion{kind, std::move(what), *places.begin()};
  for (const Location& place : places) {
    if (exclusion.reason.empty() && place.known()) exclusion.reason = CommentAt(library, place);
  }
  return exclusion;
}

}  // namespace

std::vector<Exclusion> ListExclusions(const CheckContext& context) {
  std::vector<Exclusion> exclusions;
  for (const filter::Rule& rule : context.catalog().rules) {
    if (rule.kind != filter::Rule::Kind::kExclude) continue;
    exclusions.push_back({Exclusion::Kind::kCatalogExclude, Describe(rule.where), rule.location,
                          rule.reason, rule.issue, rule.expires,
                          ParseDate(rule.expires).value_or(context.today) < context.today});
  }
  const size_t of_catalog = exclusions.size();
  const std::vector<Reminder> reminders = FindReminders(context.project.library.Usable());
  for (const Reminder& it : reminders) {
    exclusions.push_back({it.kind == Reminder::Kind::kDisabledJob ? Exclusion::Kind::kDisabledJob
                                                                  : Exclusion::Kind::kMatrixExclude,
                          it.what, it.location, it.comment, "",
                          it.review_by.ok() ? absl::FormatCivilTime(*it.review_by) : "",
                          it.review_by.value_or(context.today) < context.today});
  }
  const auto has_reminder = [&](const Location& at) {
    return std::ranges::any_of(reminders,
                               [&](const Reminder& it) { return it.location.Contains(at); });
  };
  for (const auto& written : context.matrices.excludes()) {
    const expr::Value& entry = written.uses.front().entry->entry;
    if (!context.IsRemote(entry.origin()) && !has_reminder(entry.origin()))
      exclusions.push_back(FromComment(context.project.library, Exclusion::Kind::kMatrixExclude,
                                       expr::Describe(entry), {entry.origin()}));
  }
  for (const workflow::Workflow* workflow : context.project.library.Usable()) {
    for (const workflow::JobSpec& job : workflow->jobs) {
      if (IsDisabled(job.condition) && !has_reminder(job.condition->location))
        exclusions.push_back(FromComment(context.project.library, Exclusion::Kind::kDisabledJob,
                                         job.name, {job.condition->location, job.location}));
    }
  }
  static const LazyRE2 kSee = {R"(See (\S.*?); review by)"};
  static const LazyRE2 kIssue = {R"((https?://\S+/(?:issues|pull)/\d+|(?:[\w.-]+/[\w.-]+)?#\d+))"};
  for (Exclusion& it : std::span(exclusions).subspan(of_catalog)) {
    if (!RE2::PartialMatch(it.reason, *kSee, &it.issue))
      RE2::PartialMatch(it.reason, *kIssue, &it.issue);
  }
  std::ranges::stable_sort(exclusions, {}, [](const Exclusion& it) {
    return std::tuple(it.kind, it.location.path(), it.location.line());
  });
  return exclusions;
}

}  // namespace muster::checks

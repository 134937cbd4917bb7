#include "lib/checks/debts.h"

#include <algorithm>
#include <initializer_list>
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
#include "lib/checks/expressions.h"
#include "lib/checks/inspection.h"
#include "lib/checks/subject.h"
#include "lib/expr/describe.h"
#include "lib/expr/value.h"
#include "lib/filter/rules.h"
#include "lib/workflow/workflow.h"
#include "re2/re2.h"

namespace muster::checks {
namespace {

// The comment at the end of a line, or else the lines of comment right above it.
std::string CommentAt(const SourceFile& file, int line) {
  static const LazyRE2 kTrailing = {R"(^(?:[^'"#]|'[^']*'|"[^"]*")*\s#+\s*(.*\S))"};
  std::string comment;
  if (RE2::PartialMatch(file.Line(line), *kTrailing, &comment)) return comment;
  for (int above = line - 1; above > 0; --above) {
    std::string_view text = absl::StripAsciiWhitespace(file.Line(above));
    if (comment.empty() && text == "exclude:") continue;
    if (!absl::ConsumePrefix(&text, "#")) break;
    comment = absl::StrCat(text, " ", comment);
  }
  absl::RemoveExtraAsciiWhitespace(&comment);
  return comment;
}

Debt FromComment(Debt::Kind kind, std::string what, std::initializer_list<Location> places) {
  static const LazyRE2 kIssue = {R"((https?://\S+/(?:issues|pull)/\d+|(?:[\w.-]+/[\w.-]+)?#\d+))"};
  Debt debt{kind, std::move(what), *places.begin()};
  for (const Location& place : places) {
    if (debt.reason.empty() && place.known()) debt.reason = CommentAt(*place.file, place.line);
  }
  RE2::PartialMatch(debt.reason, *kIssue, &debt.issue);
  return debt;
}

}  // namespace

std::vector<Debt> ListDebts(const Inspection& inspection) {
  std::vector<Debt> debts;
  for (const filter::Rule& rule : inspection.catalog().rules) {
    if (rule.kind != filter::Rule::Kind::kExclude) continue;
    debts.push_back({Debt::Kind::kCatalogExclude, Describe(rule.where), rule.location, rule.reason,
                     rule.issue, rule.expires,
                     ParseDate(rule.expires).value_or(inspection.today) < inspection.today});
  }
  for (const auto& written : inspection.matrices.excludes()) {
    const expr::Value& entry = written.uses.front().entry->entry;
    if (!inspection.IsRemote(entry.origin()))
      debts.push_back(
          FromComment(Debt::Kind::kMatrixExclude, expr::Describe(entry), {entry.origin()}));
  }
  for (const workflow::Workflow* workflow : inspection.project.library.Usable()) {
    for (const workflow::JobSpec& job : workflow->jobs) {
      if (IsDisabled(job))
        debts.push_back(FromComment(Debt::Kind::kDisabledJob, job.name,
                                    {job.condition->location, job.location}));
    }
  }
  std::ranges::stable_sort(debts, {}, [](const Debt& it) {
    return std::tuple(it.kind, it.location.path(), it.location.line);
  });
  return debts;
}

}  // namespace muster::checks

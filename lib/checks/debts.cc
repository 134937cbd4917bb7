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
#include "lib/checks/expressions/analysis.h"
#include "lib/checks/inspection.h"
#include "lib/checks/sink.h"
#include "lib/expr/describe.h"
#include "lib/expr/value.h"
#include "lib/filter/rules.h"
#include "lib/workflow/library.h"
#include "lib/workflow/workflow.h"
#include "re2/re2.h"

namespace muster::checks {
namespace {

// The comment at the end of a line, or else the lines of comment right above it.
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

Debt FromComment(const workflow::Library& library, Debt::Kind kind, std::string what,
                 std::initializer_list<Location> places) {
  static const LazyRE2 kIssue = {R"((https?://\S+/(?:issues|pull)/\d+|(?:[\w.-]+/[\w.-]+)?#\d+))"};
  Debt debt{kind, std::move(what), *places.begin()};
  for (const Location& place : places) {
    if (debt.reason.empty() && place.known()) debt.reason = CommentAt(library, place);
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
      debts.push_back(FromComment(inspection.project.library, Debt::Kind::kMatrixExclude,
                                  expr::Describe(entry), {entry.origin()}));
  }
  for (const workflow::Workflow* workflow : inspection.project.library.Usable()) {
    for (const workflow::JobSpec& job : workflow->jobs) {
      if (IsDisabled(job))
        debts.push_back(FromComment(inspection.project.library, Debt::Kind::kDisabledJob, job.name,
                                    {job.condition->location, job.location}));
    }
  }
  std::ranges::stable_sort(debts, {}, [](const Debt& it) {
    return std::tuple(it.kind, it.location.path(), it.location.line());
  });
  return debts;
}

}  // namespace muster::checks

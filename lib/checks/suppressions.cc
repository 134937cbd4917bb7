#include "lib/checks/suppressions.h"

#include <algorithm>
#include <cstddef>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_split.h"
#include "lib/base/containers.h"
#include "lib/base/diagnostics.h"
#include "lib/base/source.h"
#include "lib/base/spelling_fix.h"
#include "lib/base/wording.h"
#include "lib/catalog/catalog.h"
#include "lib/catalog/rule_text.h"
#include "lib/checks/check.h"
#include "lib/checks/check_context.h"
#include "lib/checks/finding_list.h"
#include "lib/checks/findings.h"
#include "lib/planner/project.h"
#include "lib/workflow/workflow.h"
#include "lib/yaml/document.h"
#include "lib/yaml/editor.h"
#include "re2/re2.h"

namespace muster::checks {
namespace {

bool IsComment(std::string_view line) {
  return absl::StripLeadingAsciiWhitespace(line).starts_with('#');
}

// The spaces before a comment go with it, and so does its line if it has nothing else.
std::shared_ptr<const Fix> Removal(Location span) {
  while (span.begin > 0 && span.file->text()[span.begin - 1] == ' ') --span.begin;
  if (span.column() == 1 && span.end < span.file->text().size()) ++span.end;
  return std::make_shared<Fix>("Remove the comment", TextEdits{{span, ""}});
}

}  // namespace

IgnoreComments::IgnoreComments(const planner::Project& project) {
  for (const workflow::Workflow* workflow : project.library.Usable()) {
    // No comment can stand inside a text of several lines, so one above it covers them all.
    const SourceFile& file = *workflow->source;
    for (Comment& it : CommentsOf(file)) {
      const size_t next = file.StartOfLine(it.line + 1);
      const yaml::Node* text =
          yaml::Editor(*workflow->document).NodeAt(Location::Between(file, next - 1, next));
      if (text != nullptr && text->is_scalar() && text->location.line() == it.line)
        it.last_line = text->location.end_line();
    }
  }
  for (const catalog::Matrix& matrix : project.catalog->matrices) {
    if (matrix.location.known()) CommentsOf(*matrix.location.file);
  }
}

std::vector<IgnoreComments::Comment>& IgnoreComments::CommentsOf(const SourceFile& file) {
  static const LazyRE2 kComment = {
      R"((?i)(?:^|\s)(#\s*muster:\s*ignore\b)\s*(?:\[([^\]]*)\])?(.*))"};
  static const LazyRE2 kAnyComment = {R"((?i)#\s*muster:)"};
  const bool is_new = by_file_.Find(file.path()) == nullptr;
  std::vector<Comment>& comments = by_file_[file.path()];
  if (!is_new || !RE2::PartialMatch(file.text(), *kAnyComment)) return comments;
  for (int number = 1; number <= file.LineAt(file.text().size()); ++number) {
    std::string_view start;
    std::string_view checks;
    std::string_view reason;
    if (!RE2::PartialMatch(file.Line(number), *kComment, &start, &checks, &reason)) continue;
    int about = number;
    while (IsComment(file.Line(about))) ++about;
    for (const std::string_view check : absl::StrSplit(checks.empty() ? "" : checks, ',')) {
      comments.push_back({Location::Of(file, start).Through(Location::Of(file, reason)), about,
                          absl::AsciiStrToLower(absl::StripAsciiWhitespace(check)),
                          reason.find_first_not_of(" \t\r:-") != std::string_view::npos});
    }
  }
  return comments;
}

bool IgnoreComments::Silence(const Finding& finding) {
  if (!finding.location.is_span()) return false;
  bool silenced = false;
  for (Comment& comment : CommentsOf(*finding.location.file)) {
    const bool fits = comment.check == finding.check && comment.line <= finding.location.line() &&
                      finding.location.line() <= std::max(comment.line, comment.last_line);
    comment.used |= fits;
    silenced |= fits;
  }
  return silenced;
}

void IgnoreComments::CountAsUsed(std::string_view check) {
  for (auto& [path, comments] : by_file_) {
    for (Comment& comment : comments) comment.used |= comment.check == check;
  }
}

Diagnostics IgnoreComments::Problems(const CheckContext& context) const {
  const std::vector<std::string> ids =
      Mapped(AllChecks(), [](const Check* it) { return std::string(it->name); });
  Diagnostics problems;
  for (const auto& [path, comments] : by_file_) {
    for (const Comment& it : comments) {
      if (it.check.empty()) {
        problems.Warning(it.location,
                         "this comment names no check. Write `# muster: ignore[CHECK] reason`");
      } else if (!Contains(ids, it.check)) {
        problems.Add(Misspelt({Severity::kWarning, it.location,
                               "this comment names an " + UnknownName("check", it.check, ids)},
                              it.check, ClosestSpelling(it.check, ids)));
      } else if (!it.used && !MayHaveMissed(context, it.check, path)) {
        const bool is_alone = std::ranges::count(comments, it.location, &Comment::location) == 1;
        problems.Add({Severity::kWarning, it.location,
                      absl::StrCat("line ", it.line, " has no finding of ", it.check,
                                   " to ignore. Remove the comment"),
                      nullptr, is_alone ? Removal(it.location) : nullptr});
      } else if (!it.has_reason) {
        problems.Warning(it.location, absl::StrCat("this comment gives no reason to ignore ",
                                                   it.check, ". Write one after the `]`"));
      }
    }
  }
  return problems;
}

namespace {

void CheckUnusedIgnore(const CheckContext& context, FindingList& found) {
  found.ForwardAll(context.ignore_problems);
}

}  // namespace

const Check kUnusedIgnore = {"unused-ignore",
                             "A `# muster: ignore` comment silences nothing, or gives no reason.",
                             "Write `# muster: ignore[CHECK] reason` on the finding's line or the "
                             "one above, and remove it once the finding is fixed.",
                             CheckUnusedIgnore};

namespace {

void CheckUnusedWaiver(const CheckContext& context, FindingList& found) {
  // A waiver may be for one of the workflows that were left out.
  if (context.narrowed) return;
  const std::vector<std::string> ids =
      Mapped(AllChecks(), [](const Check* check) { return std::string(check->name); });
  for (const catalog::Waiver& waiver : context.catalog().tool_settings.waivers) {
    Subject subject = {{"check", waiver.check}, {"file", waiver.file}, {"message", waiver.message}};
    if (!waiver.subject.empty()) subject["subject"] = absl::StrJoin(waiver.subject, ", ");
    if (!Contains(ids, waiver.check)) {
      found.Warning(waiver.location, subject,
                    absl::StrCat("this waiver names an ", UnknownName("check", waiver.check, ids)));
      found.OfferWord(waiver.location, waiver.check, ClosestSpelling(waiver.check, ids),
                      Fix::kNothing);
    } else if (!context.used_waivers.contains(&waiver) &&
               !MayHaveMissed(context, waiver.check, waiver.file)) {
      found.Warning(waiver.location, subject,
                    absl::StrCat("this waiver of ", waiver.check, " is unused (", waiver.reason,
                                 "). Remove it",
                                 waiver.message.empty() && waiver.subject.empty()
                                     ? ""
                                     : ", or if the finding is still reported, give the waiver "
                                       "that finding's `subject` and no `message`"));
      // One that quotes a message may still be needed, for a finding with new words.
      if (waiver.message.empty())
        found.Offer("Remove the waiver", {catalog::RemoveRule(waiver.location)}, Fix::kNothing);
    }
  }
}

}  // namespace

const Check kUnusedWaiver = {"unused-waiver", "A waiver silences nothing.",
                             "Remove the waiver if its finding is fixed. Otherwise correct its "
                             "`check`, `file`, `subject` or `message`.",
                             CheckUnusedWaiver};

}  // namespace muster::checks

#include "lib/render/fix_report.h"

#include <string>
#include <utility>

#include "absl/strings/str_cat.h"
#include "lib/base/containers.h"
#include "lib/base/wording.h"
#include "lib/edit/fix_outcome.h"
#include "lib/render/diff_changes.h"
#include "lib/render/diff_phrases.h"
#include "lib/render/document.h"
#include "lib/render/phrases.h"

namespace muster::render {
namespace {

Line Named(const edit::FixOutcome& it) {
  return {Name(it.place), ": ", it.finding.fix->title,
          Faint(absl::StrCat(" [", it.finding.check, "]"))};
}

Item AppliedItem(const edit::FixOutcome& it) {
  if (it.effect == nullptr) return {Named(it), {{{Faint("The file did not load before.")}}}};
  Items effects = Mapped(GroupStatements(it.effect->groups),
                         [](const Statement& told) { return Item{told.item.line}; });
  const std::string counts = CountChanges(*it.effect);

  if (effects.empty())
    effects.push_back({{counts.empty() ? Faint("No job changes.") : Span(counts + ".")}});
  return {Named(it), Capped(std::move(effects), 3)};
}

}  // namespace

Document FixesDocument(const edit::FixOutcomes& fixes, bool written) {
  Document document;
  if (!fixes.applied.empty()) {
    document.emplace_back(Section{
        {written ? "Fixed " : "The patch fixes ", Count(std::ssize(fixes.applied), "finding")},
        {Mapped(fixes.applied, AppliedItem),
         Line{Faint("Each fix was checked against every scenario. "), Faint(kCoversJobGraph)}}});
  }
  if (!fixes.refused.empty()) {
    document.emplace_back(
        Section{{"Not fixed"}, {Mapped(fixes.refused, [](const edit::FixOutcome& it) {
                  return Item{Named(it),
                              {{{Notice("It "), Notice(it.refusal.message()),
                                 it.refusal.message().ends_with('?') ? "" : "."}}}};
                })}});
  }
  if (fixes.unsafe > 0) {
    document.emplace_back(Line{Count(fixes.unsafe, "more fix needs", "more fixes need"), " ",
                               Name("--unsafe-fixes"),
                               ", which allows a guess, and adding, removing or renaming a job."});
  }
  return document;
}

}  // namespace muster::render

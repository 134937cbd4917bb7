#include "lib/render/fix_report.h"

#include <algorithm>
#include <string>
#include <utility>

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "lib/base/containers.h"
#include "lib/base/text_edit.h"
#include "lib/base/wording.h"
#include "lib/edit/fix_outcome.h"
#include "lib/render/diff_changes.h"
#include "lib/render/diff_counts.h"
#include "lib/render/diff_keys.h"
#include "lib/render/diff_phrases.h"
#include "lib/render/document.h"
#include "lib/render/phrases.h"

namespace muster::render {
namespace {

Line Named(const edit::FixOutcome& it) {
  return {Name(it.place), ": ", it.finding.fix->title,
          Faint(absl::StrCat(" [", it.finding.check, "]"))};
}

// Tells the first edit by its text, for a fix of which the diff has nothing to say.
Line TextPhrase(const TextEdits& edits) {
  std::string before(edits[0].span.text());
  std::string after = edits[0].text;
  absl::RemoveExtraAsciiWhitespace(&before);
  absl::RemoveExtraAsciiWhitespace(&after);
  for (std::string* text : {&before, &after}) std::ranges::replace(*text, '\n', ' ');
  Line line = before.empty() || after.empty()
                  ? Line{after.empty() ? "Removed " : "Added ", Shortened(before + after)}
                  : Line{"Replaced"} + FromTo(before, after);
  if (edits.size() == 1) return line;
  return line + Line{", with ", Count(std::ssize(edits) - 1, "more edit")};
}

Item AppliedItem(const edit::FixOutcome& it) {
  Line text = TextPhrase(it.finding.fix->edits);
  text += {TextOf(text).ends_with('.') ? " " : ". "};
  if (it.effect == nullptr)
    return {Named(it), {{text + Line{Faint("The file did not load before.")}}}};
  Statements told = GroupStatements(it.effect->groups);
  Append(told, KeyStatements(it.effect->definitions));
  Items effects = Mapped(told, [](const Statement& one) { return Item{one.item.line}; });
  const std::string counts = CountChanges(*it.effect);
  // Of an action, the diff only says that it is edited.
  if (effects.empty() || !it.effect->definitions.actions.empty())
    effects.push_back(
        {text + Line{counts.empty() ? Faint("No job changes.") : Span(counts + ".")}});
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

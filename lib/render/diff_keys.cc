#include "lib/render/diff_keys.h"

#include <algorithm>
#include <cstddef>
#include <map>
#include <optional>
#include <set>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/strings/strip.h"
#include "lib/base/containers.h"
#include "lib/base/source.h"
#include "lib/base/wording.h"
#include "lib/diff/definitions.h"
#include "lib/diff/groups.h"
#include "lib/diff/keys.h"
#include "lib/diff/summary.h"
#include "lib/diff/triggers.h"
#include "lib/plan/scenario.h"
#include "lib/render/diff_phrases.h"
#include "lib/render/document.h"
#include "lib/render/phrases.h"

namespace muster::render {
namespace {

using diff::KeyEdit;
using diff::TriggerEdit;
using Part = TriggerEdit::Part;
using Way = TriggerEdit::Way;

Line EventsPhrase(std::span<const std::string> events) {
  Line line;
  for (const std::string& event : events) {
    if (!line.spans.empty()) line += {&event == &events.back() ? " and " : ", "};
    const Span other = event == plan::kPush ? Span("pushes") : Name(event);
    line += {event == plan::kPullRequest ? Span("pull requests") : other};
  }
  return line;
}

// Returns what tells the runs that an edit is about from others, as in " to main".
Line Qualifier(const TriggerEdit& edit, std::span<const std::string> events) {
  const Line names = Listed(edit.names, edit.way == Way::kFewer ? kMostLosses : kMostInLine + 2);
  switch (edit.part) {
    case Part::kEvent:
      return {};
    case Part::kBranches:
      if (edit.names.empty()) return {" to branches"};
      if (events.size() == 1 && events[0] == plan::kPush) return Line{" to "} + names;
      return Line{std::ranges::all_of(events, plan::IsPullRequest) ? " into " : " for "} + names;
    case Part::kTags:
      return Line{edit.names.empty() ? " of tags" : " of the tags "} + names;
    case Part::kPaths:
      if (edit.way == Way::kOnly) return Line{" if they change "} + names;
      return Line{edit.way == Way::kFewer ? " that change only " : " that change "} + names;
    case Part::kTypes:
      return Line{edit.names.size() == 1 ? " with the activity type "
                                         : " with the activity types "} +
             names;
    case Part::kSchedule:
      return Line{" "} + names;
  }
  return {};
}

Line EditPhrase(const TriggerEdit& edit, std::span<const std::string> events, bool is_first) {
  const Line runs = edit.part == Part::kSchedule ? Line{"the schedule"} : EventsPhrase(events);
  const Line qualifier = Qualifier(edit, events);
  const char* others =
      edit.part == Part::kPaths ? " that change other files than " : " for other refs than ";
  switch (edit.way) {
    case Way::kMore:
      return Line{Good("now also runs"), " on "} + runs + qualifier;
    case Way::kFewer:
      return Line{Bad("no longer runs"), " on "} + runs + qualifier;
    case Way::kOnly:
      return (is_first ? Line{"now runs on "} + runs + Line{" "} : Line()) + Line{Notice("only")} +
             qualifier;
    case Way::kAll:
      return Line{Good("now also runs"), " on "} + runs + Line{others} + Listed(edit.names);
    case Way::kMixed:
      break;
  }
  const Line filter =
      Line{Name(edit.key)} + (edit.part == Part::kSchedule ? Line() : Line{" for "} + runs);
  if (edit.names.empty() && edit.removed.empty()) return Line{"has a new order in "} + filter;
  if (edit.names.empty())
    return Line{"drops "} + Listed(edit.removed, kMostLosses) + Line{" from "} + filter;
  if (edit.removed.empty()) return Line{"adds "} + Listed(edit.names) + Line{" to "} + filter;
  return Line{"changes "} + filter + Line{": "} + Listed(edit.removed, kMostLosses) + Line{" → "} +
         Listed(edit.names, kMostInLine + 2);
}

// Returns the key as its author would name it, and sets the words that go before it.
std::string KeyName(const KeyEdit& edit, Line& kind) {
  std::span<const std::string> path = edit.path;
  if (path.size() > 3 && path[0] == "on") {
    kind = {path.size() > 4 ? "in " : "", absl::StrCat(absl::StripSuffix(path[2], "s"), " ")};
    if (path.size() > 4) kind += {Name(path[3]), ", "};
    path = path.subspan(path.size() > 4 ? 4 : 3);
  } else if (!edit.old_name.empty()) {
    kind = {"the axis "};
  } else if (path.size() > 1 && (path[0] == "steps" || path[0] == "strategy")) {
    path = path.subspan(1);
  } else if (edit.IsUnder({"environment", "name"}) || edit.IsUnder({"container", "image"})) {
    path = path.first(1);
  }
  return absl::StrJoin(path, ".");
}

// Returns "actions/checkout v4 → v5" if only the version of an action or a workflow differs.
std::optional<Line> VersionPhrase(const KeyEdit& edit) {
  if (edit.path.back() != "uses" || !edit.before || !edit.after) return std::nullopt;
  const size_t ref = edit.after->find('@') + 1;
  if (ref == 0 || !edit.before->starts_with(edit.after->substr(0, ref))) return std::nullopt;
  return Line{Name(edit.after->substr(0, ref - 1))} +
         FromTo(edit.before->substr(ref), edit.after->substr(ref));
}

Line ValuePhrase(const KeyEdit& edit) {
  constexpr size_t kMostLines = 6;
  Line kind;
  const std::string name = KeyName(edit, kind);
  const bool is_condition = edit.path.back() == "if";
  const Line key = is_condition ? Line{"the condition"} : kind + Line{Name(name)};
  if (!edit.old_name.empty())
    return kind + Line{Name(edit.old_name), " is renamed to ", Name(edit.path.back())};
  if (const size_t items = edit.added.size() + edit.removed.size();
      items > 0 && (!edit.is_long || items <= kMostLines))
    return key + GainsAndLoses(edit.added, edit.removed);
  if (edit.path == std::vector<std::string>{"steps"}) {
    if (edit.before && edit.after) return {"the steps have a new order"};
    return {edit.after ? "it now has steps" : "its steps are removed"};
  }
  if (edit.before && edit.after) {
    if (edit.is_only_white_space) return key + Line{" differs in white space"};
    if (edit.is_long || edit.before == edit.after) return key + Line{" is edited"};
    return key + FromTo(*edit.before, *edit.after);
  }
  const std::string& value = edit.before ? *edit.before : *edit.after;
  const Line done = {edit.after ? Good(" is added") : Bad(" is removed")};
  if (edit.is_long || value.empty()) return key + done;
  if (is_condition) return key + Line{" ", Shortened(value)} + done;
  return kind + Line{Shortened(absl::StrCat(name, ": ", value))} + done;
}

// Returns what happens to a step, if no more than that is worth saying.
std::optional<Span> FateOfStep(const KeyEdit& edit) {
  if (edit.step.empty()) return std::nullopt;
  if (edit.path.size() == 1) return edit.after ? Good("added") : Bad("removed");
  if (edit.is_only_white_space) return "edited in white space";
  return edit.is_long || edit.path[1] == "run" ? std::optional<Span>("edited") : std::nullopt;
}

// Returns a clause for each edit, but one for all the steps that are added, removed or edited.
std::vector<Line> ClausesOf(std::span<const KeyEdit* const> edits) {
  std::vector<Line> clauses;
  OrderedMap<std::string, std::pair<size_t, std::vector<std::string>>> by_fate;
  const KeyEdit* previous = nullptr;
  for (const KeyEdit* edit : edits) {
    std::optional<Span> fate = FateOfStep(*edit);
    // One word serves for a step that is edited in many ways, but its condition is still told.
    const auto in_step = [&](const KeyEdit* it) {
      return it->step == edit->step && it->path.size() > 1;
    };
    if (!fate && !edit->step.empty() && edit->path[1] != "if" &&
        (std::ranges::count_if(edits, in_step) > 3 ||
         std::ranges::any_of(edits,
                             [&](const KeyEdit* it) { return in_step(it) && FateOfStep(*it); })))
      fate = "edited";
    if (fate) {
      auto& [position, steps] = by_fate[fate->text];
      if (steps.empty()) position = clauses.size();
      if (steps.empty()) clauses.emplace_back();
      AppendUnique(steps, edit->step);
      const bool one = steps.size() == 1;
      clauses[position] = Line{one ? "step " : "steps "} + Listed(steps, kMostInLine + 2) +
                          Line{one ? " is " : " are ", *fate};
      previous = nullptr;
    } else if (previous != nullptr && !edit->step.empty() && previous->step == edit->step) {
      clauses.back() += Line{", and "} + ValuePhrase(*edit);
    } else {
      clauses.push_back(KeyPhrase(*edit));
      previous = edit;
    }
  }
  return clauses;
}

// Returns the first clauses on one line, and the others as its details.
Item Joined(Line start, std::span<const Line> clauses) {
  constexpr size_t kMostClauses = 4;
  Item item{std::move(start)};
  for (size_t i = 0; i < clauses.size(); ++i) {
    if (i < kMostClauses) {
      item.line += Line{i > 0 ? "; " : ""} + clauses[i];
    } else {
      item.details.push_back({clauses[i]});
    }
  }
  if (!item.details.empty()) item.line += {"; and ", Count(std::ssize(item.details), "more edit")};
  return item;
}

// Tells the edits that the same jobs have in common.
Statement KeysStatement(std::span<const diff::Owner> owners,
                        std::span<const KeyEdit* const> edits) {
  Statement statement{Joined(Owners(owners) + Line{": "}, ClausesOf(edits))};
  const Location& at = edits[0]->location.known() ? edits[0]->location : owners[0].location;
  if (owners.size() == 1 && at.is_span()) statement.item.line += Place(at);
  for (const KeyEdit* edit : edits) {
    if (edit->IsUnder({"strategy", "matrix"}) && edit->path.back() != "exclude")
      Append(statement.losses, edit->removed);
    if (!edit->after && edit->path.size() <= 2 && HasWord("environment if needs", edit->path[0]))
      statement.losses.push_back(absl::StrCat(edit->path[0], " of ", edit->owner.job));
  }
  return statement;
}

// Tells once an edit that is made to many different steps, and takes it out of `edits`.
Statements SharedStepStatements(std::vector<const KeyEdit*>& edits) {
  std::vector<const KeyEdit*> in_steps = edits;
  std::erase_if(in_steps, [](const KeyEdit* it) {
    return it->step.empty() || FateOfStep(*it) || VersionPhrase(*it);
  });
  // A key that goes with many different values is one edit too, and is told without them.
  std::map<std::vector<std::string>, std::set<std::optional<std::string>>> lost_values;
  for (const KeyEdit* edit : in_steps) {
    if (!edit->after) lost_values[edit->path].insert(edit->before);
  }
  const auto shown = [&](const KeyEdit& edit) {
    const bool varies = !edit.after && lost_values[edit.path].size() >= kMostInLine;
    return varies ? KeyEdit{.path = edit.path, .before = ""} : edit;
  };
  Groups<std::string, const KeyEdit*> alike;
  for (const KeyEdit* edit : in_steps) alike[shown(*edit).Signature()].push_back(edit);
  Statements statements;
  for (const auto& entry : alike) {
    const std::vector<const KeyEdit*>& same = entry.second;
    const std::vector<std::string> steps = Mapped(same, &KeyEdit::step);
    const KeyEdit edit = shown(*same[0]);
    if (edit.before == same[0]->before && std::set(steps.begin(), steps.end()).size() < kMostInLine)
      continue;
    std::vector<diff::Owner> owners;
    for (const KeyEdit* it : same) AppendUnique(owners, it->owner);
    statements.push_back({{Line{"In ", Count(std::ssize(same), "step"), " of "} + Owners(owners) +
                           Line{": "} + ValuePhrase(edit)}});
    std::erase_if(edits, [&](const KeyEdit* it) { return Contains(same, it); });
  }
  return statements;
}

// Keys that decide what runs come first, and then those inside steps.
int RankOf(const KeyEdit* edit) {
  if (edit->path[0] != "steps") return 0;
  return edit->path.size() == 1 ? 1 : 2;
}

}  // namespace

Line TriggerPhrase(const diff::TriggerChange& change) {
  Line line;
  for (const TriggerEdit& edit : change.edits) {
    const bool is_first = line.spans.empty();
    const char* next = edit.way == Way::kOnly ? ", but " : ", and ";
    line += Line{is_first ? " " : next} + EditPhrase(edit, change.events, is_first);
  }
  return line;
}

Line KeyPhrase(const KeyEdit& edit) {
  if (std::optional<Line> version = VersionPhrase(edit)) return *std::move(version);
  if (edit.step.empty()) return ValuePhrase(edit);
  const Line step = {"step ", Name(edit.step)};
  if (const std::optional<Span> fate = FateOfStep(edit)) return step + Line{" is ", *fate};
  if (edit.path[1] == "name" && edit.before && edit.after)
    return {"step ", Shortened(*edit.before), " is renamed to ", Name(edit.step)};
  return Line{"in "} + step + Line{", "} + ValuePhrase(edit);
}

Statements KeyStatements(const diff::Definitions& definitions) {
  struct Clause {
    const KeyEdit* edit = nullptr;
    std::vector<diff::Owner> owners;
  };
  std::vector<const KeyEdit*> edits;
  for (const KeyEdit& edit : definitions.keys) {
    if (!edit.is_told) edits.push_back(&edit);
  }
  std::ranges::stable_sort(edits, {}, RankOf);
  Statements statements = SharedStepStatements(edits);
  OrderedMap<std::pair<std::string, bool>, Clause> clauses;
  for (const KeyEdit* edit : edits) {
    Clause& clause = clauses[{TextOf(KeyPhrase(*edit)), edit->owner.job.empty()}];
    if (clause.edit == nullptr) clause.edit = edit;
    AppendUnique(clause.owners, edit->owner);
  }
  Groups<std::vector<diff::Owner>, const KeyEdit*> by_owners;
  std::vector<Line> versions;
  for (const auto& [text, clause] : clauses) {
    if (const std::optional<Line> version = VersionPhrase(*clause.edit)) {
      versions.push_back(*version + Line{Faint(" in ")} +
                         (clause.owners.size() > 1 ? Line{Count(std::ssize(clause.owners), "job")}
                                                   : Line{Name(clause.owners[0].job)}));
    } else {
      by_owners[clause.owners].push_back(clause.edit);
    }
  }
  for (const auto& [owners, shared] : by_owners)
    statements.push_back(KeysStatement(owners, shared));
  for (const auto& [folder, files, users] : definitions.actions) {
    statements.push_back(
        {{Line{"The action ", Name(folder.empty() ? "./" : folder), " is edited ("} +
          Listed(files) + Line{"), and used by "} + Owners(users)}});
  }
  if (!versions.empty()) statements.push_back({Joined({"Versions: "}, versions)});
  return statements;
}

Items WiderPermissionItems(std::span<const diff::WiderPermissions> all) {
  Groups<std::vector<std::string>, diff::Owner> alike;
  for (const auto& [owner, gained] : all) alike[gained].push_back(owner);
  return Mapped(alike, [](const auto& entry) {
    const auto& [gained, owners] = entry;
    return Item{Line{Notice("Wider permissions"), " for "} + Owners(owners) + Line{": "} +
                (gained.empty() ? Line{Name("permissions"), " is removed, so the default applies"}
                                : Listed(gained, kMostLosses)) +
                Place(owners[0].location)};
  });
}

}  // namespace muster::render

#include "lib/diff/triggers.h"

#include <algorithm>
#include <optional>
#include <string>
#include <vector>

#include "absl/strings/str_cat.h"
#include "lib/base/containers.h"
#include "lib/diff/edits.h"
#include "lib/glob/glob.h"
#include "lib/plan/scenario.h"
#include "lib/workflow/read_triggers.h"
#include "lib/workflow/workflow.h"

namespace muster::diff {
namespace {

using workflow::GlobFilter;
using workflow::Trigger;
using Edits = std::vector<TriggerEdit>;
using Names = std::vector<std::string>;
using enum TriggerEdit::Part;
using enum TriggerEdit::Way;

std::string Spelling(const glob::Glob& glob) { return (glob.negated() ? "!" : "") + glob.text(); }

Names PatternsOf(const GlobFilter& filter) { return Mapped(filter.globs, Spelling); }

// Returns the edit that a filter makes by coming or, with `arrives` false, by going.
TriggerEdit WholeFilter(TriggerEdit::Part part, const GlobFilter& filter, bool arrives) {
  if (filter.ignores) return {part, arrives ? kFewer : kMore, PatternsOf(filter)};
  return {part, arrives ? kOnly : kAll, PatternsOf(filter)};
}

// A list that only grows or only shrinks is told by its effect, if an example of each pattern shows
// that effect. Another pattern may well cover it.
TriggerEdit EditedFilter(TriggerEdit::Part part, const GlobFilter& before,
                         const GlobFilter& after) {
  TriggerEdit mixed{part, kMixed, Missing(PatternsOf(after), PatternsOf(before)),
                    Missing(PatternsOf(before), PatternsOf(after)), after.key};
  if (mixed.names.empty() == mixed.removed.empty()) return mixed;
  const bool grows = !mixed.names.empty();
  std::optional<TriggerEdit> told;
  for (const glob::Glob& glob : (grows ? after : before).globs) {
    if (!Contains(grows ? mixed.names : mixed.removed, Spelling(glob))) continue;
    const bool admitted = after.Admits(glob.Sample());
    const TriggerEdit::Way way = admitted ? kMore : kFewer;
    if (admitted == before.Admits(glob.Sample()) || (told && told->way != way)) return mixed;
    // A narrower pattern that stays still starts some of those runs.
    const auto stays = [&](const glob::Glob& it) {
      return glob.Fits(it.Sample()) && after.Admits(it.Sample());
    };
    if (!admitted && std::ranges::any_of(after.globs, stays)) return mixed;
    if (!told) told = {part, way};
    told->names.push_back(glob.text());
  }
  return told.value_or(mixed);
}

void CompareFilters(TriggerEdit::Part part, const std::optional<GlobFilter>& before,
                    const std::optional<GlobFilter>& after, Edits& edits) {
  if (!before || !after || before->ignores != after->ignores) {
    // A new list of what is allowed says everything, whatever was ignored before.
    if (before && (!after || after->ignores)) edits.push_back(WholeFilter(part, *before, false));
    if (after) edits.push_back(WholeFilter(part, *after, true));
    return;
  }
  const TriggerEdit edit = EditedFilter(part, *before, *after);
  const bool order_matters = std::ranges::any_of(after->globs, &glob::Glob::negated);
  if (!edit.names.empty() || !edit.removed.empty() ||
      (order_matters && PatternsOf(*before) != PatternsOf(*after)))
    edits.push_back(edit);
}

// A push that filters only branches starts no run for a tag, and the reverse.
void CompareRefs(TriggerEdit::Part part, const Trigger* before, const Trigger* after,
                 Edits& edits) {
  const auto own = part == kBranches ? &Trigger::branches : &Trigger::tags;
  const auto takes = [&](const Trigger* it) {
    return it != nullptr && (it->*own || (!it->branches && !it->tags));
  };
  if (takes(before) && takes(after)) {
    CompareFilters(part, before->*own, after->*own, edits);
  } else if (takes(before) || takes(after)) {
    const std::optional<GlobFilter>& filter = (takes(after) ? after : before)->*own;
    edits.push_back({part, takes(after) ? kMore : kFewer});
    if (filter && !filter->ignores) edits.back().names = PatternsOf(*filter);
    if (filter && filter->ignores && takes(after))
      edits.push_back(WholeFilter(part, *filter, true));
  }
}

void CompareNames(TriggerEdit::Part part, const Names& before, const Names& after, Edits& edits) {
  const Names added = Missing(after, before);
  const Names removed = Missing(before, after);
  if (part == kSchedule && !added.empty() && !removed.empty()) {
    edits.push_back({part, kMixed, added, removed, "cron"});
    return;
  }
  if (!removed.empty()) edits.push_back({part, kFewer, removed});
  if (!added.empty()) edits.push_back({part, kMore, added});
}

Names CronsOf(const Trigger* trigger) {
  if (trigger == nullptr) return {};
  return Mapped(trigger->schedules, [](const workflow::Schedule& it) {
    return absl::StrCat(it.cron.text(), it.timezone.empty() ? "" : " ", it.timezone);
  });
}

Names TypesOf(const Trigger& trigger) {
  const Names types = workflow::ActivityTypes(trigger);
  const plan::Event* event = plan::FindEvent(trigger.name);
  return types.empty() && event != nullptr ? event->activity_types : types;
}

// Either trigger may be null.
Edits CompareEvent(const Trigger* before, const Trigger* after) {
  const Trigger& either = after != nullptr ? *after : *before;
  const bool is_push = either.name == plan::kPush;
  Edits edits;
  if (either.name == plan::kSchedule) {
    CompareNames(kSchedule, CronsOf(before), CronsOf(after), edits);
  } else if (before != nullptr && after != nullptr) {
    CompareRefs(kBranches, before, after, edits);
    if (is_push) CompareRefs(kTags, before, after, edits);
    CompareNames(kTypes, TypesOf(*before), TypesOf(*after), edits);
    CompareFilters(kPaths, before->paths, after->paths, edits);
  } else {
    if (either.branches || either.tags) {
      CompareRefs(kBranches, before, after, edits);
      if (is_push) CompareRefs(kTags, before, after, edits);
    } else {
      edits.push_back({kEvent, after != nullptr ? kMore : kFewer});
    }
    if (after != nullptr && !after->types.empty()) edits.push_back({kTypes, kOnly, after->types});
    if (after != nullptr) CompareFilters(kPaths, std::nullopt, after->paths, edits);
  }
  return edits;
}

}  // namespace

std::vector<EventEdit> CompareTriggers(const workflow::Workflow& before,
                                       const workflow::Workflow& after) {
  std::vector<EventEdit> events;
  for (const Trigger& old : before.triggers) {
    if (after.On(old.name) == nullptr)
      events.push_back({after.path, old.name, CompareEvent(&old, nullptr), old.location});
  }
  for (const Trigger& trigger : after.triggers) {
    events.push_back({after.path, trigger.name, CompareEvent(before.On(trigger.name), &trigger),
                      trigger.location});
  }
  std::erase_if(events, [](const EventEdit& it) { return it.edits.empty(); });
  return events;
}

}  // namespace muster::diff

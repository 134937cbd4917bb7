
#include <algorithm>
#include <cstddef>
#include <span>

#include "absl/strings/str_cat.h"
#include "lib/base/wording.h"
#include "lib/checks/action_filters.h"
#include "lib/checks/check.h"
#include "lib/checks/inspection.h"
#include "lib/checks/sink.h"
#include "lib/glob/glob.h"
#include "lib/glob/picomatch.h"
#include "lib/steps/listed_patterns.h"
#include "lib/workflow/workflow.h"

namespace muster::checks {
namespace {

void CheckTrigger(const workflow::GlobFilter& filter, Sink& found) {
  const std::span<const glob::Glob> globs = filter.globs;
  for (size_t i = 0; i < globs.size(); ++i) {
    if (!globs[i].negated()) continue;
    // A later pattern may take a part back on purpose, but not all.
    const auto undoes = [&](const glob::Glob& it) {
      return !it.negated() && it.Fits(globs[i].Sample()) && !globs[i].Fits(it.Sample());
    };
    const auto later = std::ranges::find_if(globs.subspan(i), undoes);
    const bool comes_first = std::ranges::all_of(globs.first(i), &glob::Glob::negated) &&
                             !std::ranges::all_of(globs, &glob::Glob::negated);
    if (later == globs.end() && !comes_first) continue;
    found.Warning(
        filter.places[i], {{"pattern", "!" + globs[i].text()}},
        absl::StrCat(
            Quote("!" + globs[i].text()),
            " excludes nothing, as the last pattern that matches wins; move it to the end of `",
            filter.key, "`"));
  }
}

void CheckAction(const steps::ListedPatterns& filter, Sink& found) {
  const auto negation = std::ranges::find_if(filter.globs, &glob::Picomatch::negated);
  if (!filter.any_is_enough || filter.globs.size() < 2 || negation == filter.globs.end()) return;
  found.Warning(steps::PlaceOf(*negation, filter), {{"filter", filter.name}},
                absl::StrCat(Quote(negation->text()), " excludes nothing from the filter ",
                             Quote(filter.name),
                             ", but adds every other file, as any one pattern is enough; set "
                             "`predicate-quantifier: every`, or write one pattern"));
}

void Run(const Inspection& inspection, Sink& found) {
  for (const workflow::Workflow* workflow : inspection.project.library.Usable()) {
    for (const workflow::Trigger& trigger : workflow->triggers) {
      for (const auto* filter : {&trigger.branches, &trigger.tags, &trigger.paths}) {
        if (*filter) CheckTrigger(**filter, found);
      }
    }
  }
  for (const steps::ListedPatterns& filter : FiltersOfActions(inspection))
    CheckAction(filter, found);
}

}  // namespace

const Check kIdleNegation = {
    "idle-negation", "A negated pattern excludes nothing.",
    "In a trigger, put it after what it narrows. In paths-filter, it needs `predicate-quantifier`.",
    Run};

}  // namespace muster::checks

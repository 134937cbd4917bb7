#include "lib/render/cost_advice.h"

#include <cstddef>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/time/civil_time.h"
#include "lib/base/containers.h"
#include "lib/base/wording.h"
#include "lib/cost/advice.h"
#include "lib/cost/ledger.h"
#include "lib/cost/report.h"
#include "lib/cost/troubles.h"
#include "lib/render/coverage_items.h"
#include "lib/render/document.h"
#include "lib/render/phrases.h"
#include "lib/render/spend_phrases.h"

namespace muster::render {
namespace {

using cost::Advice;
using cost::Stuck;

// Jobs after these get no advice in a report for people: it would be the same.
constexpr size_t kMostAdvised = 10;

std::string_view EvidenceText(cost::Evidence evidence) {
  if (evidence == cost::Evidence::kAnnotation) return "GitHub says that it timed out";
  return evidence == cost::Evidence::kKnownLimit
             ? "it ends at its known limit"
             : "it is cancelled after the same time again and again";
}

Line MeasureLine(const Stuck& stuck, const Advice& advice) {
  if (stuck.measured)
    return {Strong("1. Measure once"), ": done. It has passed in ",
            Duration(static_cast<double>(*stuck.measured)), "."};
  if (!advice.possible && advice.timeout_minutes > stuck.limit_minutes) {
    return {Strong("1. Measure once"), absl::StrCat(": its limit is now ", *advice.timeout_minutes,
                                                    " minutes, so wait for its next run.")};
  }
  if (!advice.possible)
    return {Strong("1. Measure once"),
            " on another kind of runner, since this one allows no higher limit."};
  return {Strong("1. Measure once"),
          absl::StrCat(" with a limit of ", *advice.timeout_minutes, " minutes. That takes up to ",
                       Decimal(advice.spend.hours), " more runner hours, once",
                       advice.spend.usd ? absl::StrCat(" (", Dollars(*advice.spend.usd), ")") : "",
                       ", and keeps coverage.")};
}

Line AdviceLine(const Stuck& stuck, const Advice& advice) {
  const std::string effect =
      absl::StrCat(advice.at_least ? "at least " : "", DailyChange(advice.spend));
  switch (advice.kind) {
    case Advice::Kind::kMeasure:
      return MeasureLine(stuck, advice);
    case Advice::Kind::kRaise:
      if (!advice.possible)
        return {Strong("2. Raise the timeout"), ": its runner allows none that is high enough."};
      if (!advice.timeout_minutes)
        return {Strong("2. Raise the timeout"),
                " to fit that run. Its cost is not known until then; the job would give a result "
                "again."};
      return {Strong("2. Raise the timeout"),
              absl::StrCat(" to ", *advice.timeout_minutes, " minutes: ", effect,
                           ", and the job gives a result again.")};
    case Advice::Kind::kShard:
      return {Strong("3. Shard"),
              absl::StrCat(" it into ", advice.at_least ? "at least " : "", advice.shards, ": ",
                           effect, " with up to ", cost::kAssumedSetupMinutes,
                           " minutes of set-up each. Coverage is kept.")};
    case Advice::Kind::kExclude:
      break;
  }
  return {Strong("4. Exclude"), absl::StrCat(" it, with an issue and an expiry: ", effect, ".",
                                             advice.paste && advice.remainders.empty()
                                                 ? " What it tests is then not tested."
                                                 : "")};
}

Document AdviceBlocks(const Stuck& stuck, std::span<const Advice> all) {
  Document blocks;
  for (const Advice& advice : all) {
    Item item{AdviceLine(stuck, advice), Mapped(advice.remainders, RemainderItem)};
    if (advice.paste)
      item.line += advice.paste->location.known() ? Place(advice.paste->location)
                                                  : Line{Faint(" (in the catalog)")};
    blocks.emplace_back(Items{std::move(item)});
    if (advice.paste) blocks.emplace_back(Snippet{advice.paste->text});
  }
  if (!all.back().paste)
    blocks.emplace_back(Line{Faint(
        "The rules to paste, and the effect on coverage, need the workflow and its matrix.")});
  return blocks;
}

Items Facts(const Stuck& stuck) {
  const std::vector<std::string> evidence =
      Mapped(stuck.evidence, [](cost::Evidence it) { return std::string(EvidenceText(it)); });
  Items facts = {
      {{absl::StrCat("Killed ", Count(std::ssize(stuck.kills), "time"), " at ", stuck.limit_minutes,
                     " minutes since ", absl::FormatCivilTime(stuck.since),
                     stuck.since_the_start ? " or earlier" : "", ", which wastes "),
        Bad(Decimal(stuck.hours_per_day) + " runner hours a day"), "."}},
      {{"Evidence: ", Enumerate(evidence), "."}}};
  if (!stuck.series->workflow.empty())
    facts[0].line += {Faint(" ("), Faint(stuck.series->workflow), Faint(")")};
  return facts;
}

}  // namespace

Section NeverFinishingSection(const cost::Report& report) {
  const std::vector<Stuck>& all = report.troubles.never_finishing;
  Section section{{"Never finishes"}};
  if (report.troubles.runs_cancelled > 0) {
    section.body.emplace_back(Line{
        Count(report.troubles.runs_cancelled, "run reads", "runs read"),
        " as cancelled for this reason alone. A killed run is a lower bound, not a duration."});
  }
  for (size_t i = 0; i < all.size(); ++i) {
    Section job{{Name(all[i].series->name)}, {Facts(all[i])}};
    if (i < kMostAdvised)
      job.body.emplace_back(Section{
          {"What to do, in this order"}, AdviceBlocks(all[i], report.advice[i]), /*folded=*/true});
    section.body.emplace_back(std::move(job));
  }
  return section;
}

}  // namespace muster::render

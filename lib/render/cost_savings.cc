#include "lib/render/cost_savings.h"

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/time/civil_time.h"
#include "lib/base/containers.h"
#include "lib/base/path.h"
#include "lib/base/wording.h"
#include "lib/cost/advice.h"
#include "lib/cost/attempts.h"
#include "lib/cost/ledger.h"
#include "lib/cost/report.h"
#include "lib/cost/savings.h"
#include "lib/cost/timeouts.h"
#include "lib/cost/usage.h"
#include "lib/edit/request.h"
#include "lib/history/history.h"
#include "lib/render/cost_links.h"
#include "lib/render/coverage_items.h"
#include "lib/render/document.h"
#include "lib/render/json.h"
#include "lib/render/phrases.h"
#include "lib/render/spend_phrases.h"

namespace muster::render {
namespace {

using cost::Advice;
using cost::NeverFinishingJob;
using cost::Saving;

// Only this many jobs get advice in a document, because it would repeat for the others.
constexpr size_t kMostAdvised = 10;

std::string_view EvidenceText(cost::Evidence evidence) {
  if (evidence == cost::Evidence::kAnnotation) return "GitHub says that it timed out";
  return evidence == cost::Evidence::kKnownLimit
             ? "it ends at its known limit"
             : "it is cancelled after the same time again and again";
}

Line MeasureLine(const NeverFinishingJob& stuck, const Advice& advice) {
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

Line AdviceLine(const NeverFinishingJob& stuck, const Advice& advice) {
  const std::string effect =
      absl::StrCat(advice.at_least ? "at least " : "", DailyChange(advice.spend));
  switch (advice.kind) {
    case Advice::Kind::kMeasure:
      return MeasureLine(stuck, advice);
    case Advice::Kind::kRaise:
      if (!advice.possible)
        return {Strong("2. Raise the timeout"),
                ": its runner does not allow a timeout that is high enough."};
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

// Returns the command that makes an edit, or else the lines to paste.
std::string CommandOrLines(const cost::Paste& paste) {
  return paste.request ? edit::CommandFor(*paste.request) + "\n" : paste.text;
}

Document AdviceBlocks(const cost::Report& report, const NeverFinishingJob& stuck,
                      std::span<const Advice> all) {
  Document blocks;
  for (const Advice& advice : all) {
    Item item{AdviceLine(stuck, advice), Mapped(advice.remainders, RemainderItem)};
    if (advice.paste && advice.paste->location.known())
      item.line += LinkedPlace(report, *stuck.series, advice.paste->location);
    if (advice.paste && !advice.paste->location.known() && !advice.paste->request)
      item.line += {Faint(" (in the catalog)")};
    blocks.emplace_back(Items{std::move(item)});
    if (advice.paste) blocks.emplace_back(Snippet{CommandOrLines(*advice.paste)});
  }
  if (!all.back().paste)
    blocks.emplace_back(
        Line{Faint("The commands, and the effect on coverage, need the workflow and its matrix.")});
  return blocks;
}

}  // namespace

Items NeverFinishingFacts(const cost::Report& report, const NeverFinishingJob& stuck) {
  const history::PastJob& latest = *stuck.kills.back()->job;
  const std::vector<std::string> evidence =
      Mapped(stuck.evidence, [](cost::Evidence it) { return std::string(EvidenceText(it)); });
  Items facts = {
      {{RunLink(report, latest, latest.run_id, "Killed " + Count(std::ssize(stuck.kills), "time")),
        absl::StrCat(" at ", stuck.limit_minutes, " minutes since ",
                     absl::FormatCivilTime(stuck.since), stuck.since_the_start ? " or earlier" : "",
                     ", which wastes "),
        Bad(Decimal(stuck.hours_per_day) + " runner hours a day"), "."}},
      {{"Evidence: ", Enumerate(evidence), "."}}};
  facts[0].line += LinkedPlace(report, *stuck.series);
  return facts;
}

Section NeverFinishingSection(const cost::Report& report) {
  const std::vector<NeverFinishingJob>& all = report.timeouts.never_finishing;
  Section section{{"Never finishes"}};
  if (report.timeouts.runs_cancelled > 0) {
    section.body.emplace_back(Line{Count(report.timeouts.runs_cancelled, "run shows", "runs show"),
                                   " as cancelled only for this reason. The time of a killed job "
                                   "is a lower bound on what it needs."});
  }
  for (size_t i = 0; i < all.size(); ++i) {
    Section job{{Name(all[i].series->name)}, {NeverFinishingFacts(report, all[i])}};
    if (!all[i].still_runs) job.body.emplace_back(Line{Good("Its workflow no longer runs it.")});
    if (all[i].still_runs && i < kMostAdvised)
      job.body.emplace_back(Section{{"What to do, in this order"},
                                    AdviceBlocks(report, all[i], report.advice[i]),
                                    /*folded=*/true});
    section.body.emplace_back(std::move(job));
  }
  return section;
}

namespace {

using Kind = Saving::Kind;

struct Wording {
  const char* id;
  const char* title;
  const char* advice;
  const char* kind;
  const char* lacking;  // What a record needs in order to show this kind of saving.
};

const Wording& WordingOf(Kind kind) {
  static constexpr std::array<std::pair<Kind, Wording>, 4> kWordings = {{
      {Kind::kHangs,
       {"HANGS", " sometimes hangs", "Give it a lower timeout", "hangs",
        "both a known limit and the reason for the cancellation"}},
      {Kind::kNotCancelled,
       {"NOT_CANCELLED", " keeps running after a newer run starts",
        "Give the workflow a concurrency group that cancels, except on the default branch",
        "runs that continue after a newer one starts",
        "a run record with the branch and the fork"}},
      {Kind::kDuplicate,
       {"DUPLICATE", " tests commits twice",
        "Start it on a push only for the default branch and tags", "commits that are tested twice",
        "a run record with the commit"}},
      {Kind::kFlaky,
       {"FLAKY", " is flaky", "Fix or retry the step that fails. This shows the latest failure",
        "flaky jobs", "the number of the attempt"}},
  }};
  return std::ranges::find(kWordings, kind, &std::pair<Kind, Wording>::first)->second;
}

std::string Evidence(const Saving& saving) {
  const std::string runs = Count(saving.runs, "run");
  switch (saving.kind) {
    case Kind::kHangs:
      return absl::StrCat("It ran to its limit in ", runs, ", and never took over ",
                          Duration(static_cast<double>(saving.longest_success)), " to pass.");
    case Kind::kNotCancelled:
      return absl::StrCat(runs, " kept running after a newer one of the same branch was created.");
    case Kind::kDuplicate:
      return absl::StrCat(runs, " on a push tested a commit that its pull request tested too.");
    case Kind::kFlaky:
      break;
  }
  return absl::StrCat("In ", runs, " it failed, and passed on a later attempt.");
}

double HoursPerDay(const Saving& saving, const cost::Ledger& ledger) {
  return cost::Hours(saving.usage.seconds) / ledger.days();
}

Json Named(const cost::Series& series, bool with_job, Json json) {
  SetIfKnown(json, "repository", series.repository);
  SetIfKnown(json, "workflow", series.workflow);
  if (with_job) json["name"] = series.name;
  return json;
}

}  // namespace

Line SavingTitle(const Saving& saving) {
  const std::string name =
      saving.is_of_job() ? saving.series->name : BaseName(saving.series->workflow);
  return {name.empty() ? Span("A workflow") : Name(name), WordingOf(saving.kind).title};
}

Section SavingsSection(const cost::Report& report, size_t most) {
  const std::vector<Saving>& all = report.savings.found;
  Section section{{"What could be saved"}};
  for (const Saving& saving : std::span(all).first(std::min(all.size(), most))) {
    Line title = SavingTitle(saving);
    title += {": ", DailyUsage(saving.usage, report.ledger.days())};
    Line advice = {
        RunLink(report, *saving.series->entries[0]->job, saving.latest_run, Evidence(saving)), " ",
        WordingOf(saving.kind).advice};
    advice += LinkedPlace(report, *saving.series, saving.paste.location);
    section.body.emplace_back(
        Section{title, {advice += {":"}, Snippet{CommandOrLines(saving.paste)}}, /*folded=*/true});
  }
  if (all.size() > most)
    section.body.emplace_back(Line{Faint(absl::StrCat("and ", all.size() - most, " more"))});
  const bool has_stuck =
      std::ranges::any_of(report.timeouts.never_finishing, &NeverFinishingJob::still_runs);
  if (all.empty()) {
    section.body.emplace_back(Line{
        has_stuck ? "The time of the jobs that never finish. These records show no other waste."
                  : "These records show nothing to save."});
  }
  const Items unknown = Mapped(report.savings.unknown, [](const auto& it) {
    return Item{{Notice("Not known"), ": ", WordingOf(it.first).kind, ", because ",
                 Thousands(it.second), it.second == 1 ? " job lacks " : " jobs lack ",
                 WordingOf(it.first).lacking, "."}};
  });
  if (!unknown.empty()) section.body.emplace_back(unknown);
  return section;
}

Section NeverStartingSection(const cost::Report& report) {
  return {{"Never gets a runner"},
          {Mapped(report.never_starting, [&](const cost::JobWithoutRunner& it) {
            Line line = {Name(it.series->name),
                         " did not get ",
                         it.runner.empty() ? Span("a runner") : Name(it.runner),
                         " ",
                         Count(it.count, "time"),
                         " since ",
                         absl::FormatCivilTime(it.since),
                         "."};
            return Item{line += LinkedPlace(report, *it.series)};
          })}};
}

void SetSavings(const cost::Report& report, Json& json) {
  json["savings"] = JsonArray(report.savings.found, [&](const Saving& it) {
    Json entry = Named(*it.series, it.is_of_job(), {{"kind", WordingOf(it.kind).id}});
    entry.update({{"runner_seconds", it.usage.seconds},
                  {"hours_per_day", Number(HoursPerDay(it, report.ledger))}});
    if (it.usage.has_price()) entry["usd_micros"] = it.usage.usd_micros;
    entry.update({{"unpriced_seconds", it.usage.unpriced_seconds}, {"count", it.runs}});
    if (it.kind == Kind::kHangs) entry["limit_minutes"] = it.limit_minutes;
    entry.update({{"evidence", Evidence(it)},
                  {"advice", absl::StrCat(WordingOf(it.kind).advice, ":\n",
                                          it.paste.text.empty() ? CommandOrLines(it.paste)
                                                                : it.paste.text)}});
    if (it.paste.request) entry["command"] = edit::CommandFor(*it.paste.request);
    SetIfKnown(entry, "source", it.paste.location.FileAndLine());
    return entry;
  });
  json["savings_unknown"] = JsonArray(report.savings.unknown, [](const auto& it) {
    return Json{{"kind", WordingOf(it.first).id}, {"jobs", it.second}};
  });
  json["never_starting"] = JsonArray(report.never_starting, [](const cost::JobWithoutRunner& it) {
    Json entry = Named(*it.series, /*with_job=*/true, Json::object());
    SetIfKnown(entry, "runner", it.runner);
    entry.update({{"count", it.count}, {"since", absl::FormatCivilTime(it.since)}});
    return entry;
  });
}

std::string WaitTitle(const cost::Wait& wait) {
  return absl::StrCat(wait.repository, wait.repository.empty() ? "" : " ",
                      RunsTitle(wait.workflow, wait.event));
}

Section WaitsSection(std::span<const cost::Wait> all, size_t most) {
  constexpr size_t kMostLastJobs = 3;
  const auto time = [](int64_t seconds) { return Duration(static_cast<double>(seconds)); };
  Items items = Mapped(all, [&](const cost::Wait& wait) {
    Items last = Mapped(wait.last, [&](const cost::LastJob& it) {
      return Item{{Name(it.name), " finishes last in ", Count(it.runs, "run"),
                   it.median_lead ? absl::StrCat(", by ", time(*it.median_lead)) : ""}};
    });
    return Item{
        {Name(WaitTitle(wait)), ": ", Strong(time(wait.median)), " (median) or ", time(wait.p90),
         " (p90), in ", Count(wait.runs, "run"), " that passed on the first attempt"},
        Capped(std::move(last), kMostLastJobs)};
  });
  return {{"What people wait for"}, {Capped(std::move(items), most)}};
}

Json WaitJson(const cost::Wait& wait) {
  Json json = Json::object();
  SetIfKnown(json, "repository", wait.repository);
  SetIfKnown(json, "workflow", wait.workflow);
  SetIfKnown(json, "event", wait.event);
  json.update({{"runs", wait.runs},
               {"median_seconds", wait.median},
               {"p90_seconds", wait.p90},
               {"last_to_finish", JsonArray(wait.last, [](const cost::LastJob& it) {
                  Json last = {{"name", it.name}, {"runs", it.runs}};
                  SetIfKnown(last, "median_lead_seconds", it.median_lead);
                  return last;
                })}});
  return json;
}

}  // namespace muster::render

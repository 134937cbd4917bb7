#include "lib/render/cost_cut.h"

#include <array>
#include <cstddef>
#include <string>
#include <utility>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_join.h"
#include "lib/base/containers.h"
#include "lib/base/source.h"
#include "lib/base/wording.h"
#include "lib/cost/cut.h"
#include "lib/cost/job_graph.h"
#include "lib/cost/ledger.h"
#include "lib/cost/report.h"
#include "lib/cost/usage.h"
#include "lib/history/history.h"
#include "lib/render/cost_links.h"
#include "lib/render/document.h"
#include "lib/render/json.h"
#include "lib/render/phrases.h"
#include "lib/render/spend_phrases.h"

namespace muster::render {
namespace {

using cost::Cut;
using cost::CutJob;
using cost::Report;

std::string Effect(const cost::Tradeoff& it) {
  return absl::StrFormat("saves %.1f%% of the hours, and misses %s of %s", it.saved_percent,
                         Thousands(it.missed_runs), Count(it.failing_runs, "failing run"));
}

std::string TooFew(const cost::Tradeoff& it) {
  return absl::StrCat("the history has ", Count(it.failing_runs, "failing run"), " in ",
                      Count(it.runs, "run"), " of pull requests, and it takes ", cost::kEnoughRuns,
                      " to judge by");
}

// Returns the JSON word for a reason, and its text.
std::pair<const char*, const char*> WordsFor(Cut::Reason reason) {
  constexpr std::array<std::pair<const char*, const char*>, 4> kWords = {
      {{"REQUIRED", "Required"},
       {"NEEDED", "Needed by a job that stays"},
       {"STOPPED", "No longer run on pull requests"},
       {"MINOR", "Too short or too seldom run to judge"}}};
  return kWords.at(static_cast<int>(reason));
}

std::vector<std::string> Scenarios(const CutJob& job, bool sure) {
  std::vector<std::string> names;
  for (const auto& [name, runs] : *job.elsewhere) {
    if (runs == sure) names.push_back(name);
  }
  return names;
}

Line Elsewhere(const CutJob& job) {
  if (!job.elsewhere) return {"Where else it runs is not known."};
  if (job.elsewhere->empty()) return {Bad("It would run nowhere.")};
  const std::string sure = Enumerate(Scenarios(job, true), 3);
  const std::string unsure = Enumerate(Scenarios(job, false), 3);
  if (sure.empty())
    return {Notice("It may run nowhere"), ": whether it runs on ", unsure, " depends on unknowns."};
  return {"It would still run on ", sure, unsure.empty() ? "" : ", and perhaps on " + unsure, "."};
}

Item JobItem(const Report& report, const CutJob& job) {
  const cost::Series& series = *job.series;
  Item item{{Name(series.name), ": ", Decimal(cost::Hours(job.usage.seconds)), " hours, ",
             Money(job.usage), ". ",
             job.failed_runs == 0
                 ? "It never failed."
                 : absl::StrCat("It failed in ", Count(job.failed_runs, "run"), ", ",
                                job.sole_failures == 0 ? "never" : Count(job.sole_failures, "time"),
                                " alone.")}};
  item.line +=
      LinkedPlace(report, series, series.job != nullptr ? series.job->source() : Location());
  if (!job.commands.empty() && (job.elsewhere || report.cuts.knows_needs))
    item.details = {{Elsewhere(job)}};
  return item;
}

Items Outlook(const Report& report, const Cut& cut) {
  Items items = {{{"On the ", Count(cut.effect.runs, "run"), " that it was chosen from, it ",
                   Effect(cut.effect), "."}}};
  for (const history::PastJob* job : cut.missed) {
    items[0].details.push_back(
        {{"missed: ", RunLink(report, *job, job->run_id, absl::StrCat("run ", job->run_id)),
          ", in which ", Name(report.ledger.history.texts[job->name]), " failed"}});
  }
  items[0].details = Capped(std::move(items[0].details), 3);
  items.push_back(
      {cut.backtest
           ? Line{Strong("Backtest"), ": a cut that is chosen from the older half of the runs ",
                  Strong(Effect(*cut.backtest)), " in the newer half."}
           : Line{Notice("No backtest"),
                  absl::StrCat(": the older half has fewer than ", cost::kEnoughRuns,
                               " failing runs. Expect to miss more than this.")}});
  for (const cost::WaitChange& wait : cut.waits) items.push_back({WaitChangeLine(wait)});
  if (cut.waits.empty())
    items.push_back({{"The change in the wait is not known, as no run with these jobs passed."}});
  return items;
}

Section ProposalSection(const Report& report, const Cut& cut) {
  Section section{{absl::StrCat("Cutting ", cut.goal_percent, "% of the hours of pull requests")}};
  if (cut.effect.failing_runs < cost::kEnoughRuns) {
    section.body = {Line{Notice("Nothing is proposed"), ": ", TooFew(cut.effect), "."}};
    return section;
  }
  if (!cut.kept.empty()) {
    const auto kept = [](const auto& it) {
      return Item{{WordsFor(it.first).second, ": ", Name(Enumerate(it.second, 3))}};
    };
    section.body = {Items{{{Notice("The goal is out of reach"),
                            absl::StrFormat(": all jobs that can go take %.1f%% of the hours.",
                                            cut.effect.saved_percent)},
                           Mapped(cut.kept, kept)}}};
  }
  if (cut.jobs.empty()) return section;
  std::string commands;
  for (const CutJob& job : cut.jobs)
    absl::StrAppend(&commands, absl::StrJoin(job.commands, "\n"), "\n");
  Append(section.body,
         Document{Line{"Take ", Count(std::ssize(cut.jobs), "job"), " off pull requests: ",
                       Good(DailyUsage(cut.usage, report.ledger.days())), "."},
                  Outlook(report, cut),
                  Section{{"The jobs, and the commands that cut them"},
                          {Mapped(cut.jobs, [&](const CutJob& it) { return JobItem(report, it); }),
                           Snippet{commands}}}});
  if (!report.cuts.knows_needs)
    section.body.emplace_back(Line{"No workflows are available, so ", Name("needs"),
                                   " are inferred from when jobs start, and where else a job runs "
                                   "is known only from the records."});
  return section;
}

Json JobJson(const CutJob& job) {
  Json json = {{"name", job.series->name}};
  SetIfKnown(json, "workflow", job.series->workflow);
  SetIfKnown(json, "repository", job.series->repository);
  json["runner_seconds"] = job.usage.seconds;
  if (job.usage.has_price()) json["usd_micros"] = job.usage.usd_micros;
  json.update({{"unpriced_seconds", job.usage.unpriced_seconds},
               {"failed_runs", job.failed_runs},
               {"sole_failures", job.sole_failures}});
  if (job.elsewhere)
    json.update({{"still_runs_on", Scenarios(job, true)}, {"may_run_on", Scenarios(job, false)}});
  if (!job.commands.empty()) json["commands"] = job.commands;
  return json;
}

Json TradeoffJson(const cost::Tradeoff& it) {
  return {{"saved_percent", Number(it.saved_percent)},
          {"runs", it.runs},
          {"failing_runs", it.failing_runs},
          {"missed_runs", it.missed_runs}};
}

}  // namespace

Document CutDocument(const Report& report, size_t most) {
  const cost::Cuts& cuts = report.cuts;
  if (!cuts.proposal && cuts.never_alone.empty()) return {};
  Section section =
      cuts.proposal
          ? ProposalSection(report, *cuts.proposal)
          : Section{{"Costly jobs that were never the only one to fail on a pull request"},
                    {Capped(Mapped(cuts.never_alone,
                                   [&](const CutJob& it) { return JobItem(report, it); }),
                            most),
                     Line{"Two of them may fail together. ", Name("--cut PERCENT"),
                          " chooses a set to take off pull requests, and gives its risk."}}};
  if (!cuts.knows_events)
    section.body.emplace_back(
        Line{"The records name no events, so all runs count as those of pull requests."});
  return {std::move(section)};
}

void SetCuts(const cost::Cuts& cuts, Json& json) {
  if (!cuts.curve.empty()) json["never_fails_alone"] = JsonArray(cuts.never_alone, JobJson);
  if (!cuts.proposal) return;
  const Cut& cut = *cuts.proposal;
  Json& entry = json["cut"] = TradeoffJson(cut.effect);
  entry.update({{"goal_percent", Number(cut.goal_percent)},
                {"events_known", cuts.knows_events},
                {"runner_seconds", cut.usage.seconds}});
  if (cut.usage.has_price()) entry["usd_micros"] = cut.usage.usd_micros;
  entry.update({{"unpriced_seconds", cut.usage.unpriced_seconds},
                {"jobs", JsonArray(cut.jobs, JobJson)},
                {"waits", JsonArray(cut.waits, WaitChangeJson)}});
  if (cut.backtest) entry["backtest"] = TradeoffJson(*cut.backtest);
  if (cut.effect.failing_runs < cost::kEnoughRuns) entry["reason"] = TooFew(cut.effect);
  for (const auto& [reason, names] : cut.kept)
    entry["kept"].push_back({{"reason", WordsFor(reason).first}, {"names", names}});
}

}  // namespace muster::render

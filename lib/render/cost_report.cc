#include "lib/render/cost_report.h"

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <optional>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "lib/base/containers.h"
#include "lib/base/path.h"
#include "lib/base/wording.h"
#include "lib/cost/join.h"
#include "lib/cost/prices.h"
#include "lib/cost/report.h"
#include "lib/cost/timeouts.h"
#include "lib/cost/usage.h"
#include "lib/history/history.h"
#include "lib/plan/ceiling.h"
#include "lib/render/cost_billing.h"
#include "lib/render/cost_cut.h"
#include "lib/render/cost_savings.h"
#include "lib/render/document.h"
#include "lib/render/phrases.h"
#include "lib/render/spend_phrases.h"

namespace muster::render {
namespace {

using cost::Hours;
using cost::Report;
using cost::Usage;

std::string Length(const std::optional<cost::Quantile>& quantile) {
  if (!quantile) return std::string(kUnknownCell);
  return (quantile->at_least ? "≥ " : "") + Duration(static_cast<double>(quantile->seconds));
}

Line Headline(const Report& report) {
  const history::History& history = report.ledger.history;
  if (report.totals.jobs == 0) return {Strong("The history has no finished job in these dates.")};
  Line line = {Strong(Decimal(Hours(report.totals.seconds)) + " runner hours"), " in ",
               Thousands(report.totals.jobs), report.totals.jobs == 1 ? " job" : " jobs"};
  if (history.days > 0)
    line += {" from ", absl::FormatCivilTime(history.first_day), " to ",
             absl::FormatCivilTime(history.first_day + history.days - 1)};
  line += {"."};
  double wasted = 0;
  int64_t stuck_jobs = 0;
  for (const cost::NeverFinishingJob& stuck : report.timeouts.never_finishing) {
    if (!stuck.still_runs) continue;
    wasted += stuck.hours_per_day;
    ++stuck_jobs;
  }
  if (wasted > 0) {
    line += {" ", Bad(Count(stuck_jobs, "job never finishes", "jobs never finish")), ", at ",
             Decimal(wasted), " hours a day."};
  }
  int64_t saved = 0;
  for (const cost::Saving& saving : report.savings.found) saved += saving.usage.seconds;
  if (saved > 0)
    line += {" ", Good(Decimal(Hours(saved) / report.ledger.days()) + " hours a day"),
             wasted > 0 ? " more" : "", " could be saved."};
  return line;
}

Items Totals(const Report& report) {
  const Usage& totals = report.totals;
  Line money = {Thousands(totals.billed_minutes), " billed minutes"};
  if (totals.has_price())
    money += {totals.unpriced_seconds > 0 ? ". Those with a price cost " : " cost ",
              Strong(Dollars(totals.usd()))};
  if (totals.unpriced_seconds > 0)
    money += {"; ", Notice(Decimal(Hours(totals.unpriced_seconds)) + " hours are unpriced"),
              ", not free: give their runners ", Name("prices"), " in the catalog"};
  Items items = {{money += {"."}}};
  if (totals.median)
    items.push_back(
        {{"A job takes ", Length(totals.median), " (median) or ", Length(totals.p90), " (p90)."}});
  if (totals.median_queue)
    items.push_back({{"It waits for a runner ", Length(totals.median_queue), " (median) or ",
                      Length(totals.p90_queue), " (p90)."}});
  if (const std::optional<cost::Trend>& trend = report.trend) {
    items.push_back({{absl::StrCat(
        "The last ", trend->days, " days took ", Decimal(trend->latest),
        " hours a day, compared with ", Decimal(trend->before), " in the ", trend->days, " before",
        trend->before > 0
            ? absl::StrFormat(" (%+.0f%%).", 100 * (trend->latest / trend->before - 1))
            : ".")}});
  }
  return items;
}

Section TimedSection(const char* title, std::span<const cost::Timed> all, size_t most_rows) {
  Table table{.titles = {"runs>", "killed>", "hours>", "median>", "p90>", "limit>", "job"}};
  for (const cost::Timed& it : all.first(std::min(all.size(), most_rows))) {
    table.rows.push_back(
        {Thousands(it.usage.jobs), Thousands(it.usage.killed), Decimal(Hours(it.usage.seconds)),
         Length(it.usage.median), Length(it.usage.p90),
         it.limit_minutes > 0 ? Duration(60.0 * it.limit_minutes) : std::string(kUnknownCell),
         Name(it.series->name)});
  }
  Section section{{title}, {std::move(table)}};
  if (all.size() > most_rows)
    section.body.emplace_back(Line{Faint(absl::StrCat("and ", all.size() - most_rows, " more"))});
  return section;
}

Section WasteSection(const Report& report) {
  Table table{.titles = {"jobs>", "hours>", "cost>", "spent on"}};
  for (const cost::Waste& it : report.waste)
    table.rows.push_back({Thousands(it.usage.jobs), Decimal(Hours(it.usage.seconds)),
                          Money(it.usage), std::string(it.title)});
  return {{"Cancelled jobs and re-runs"}, {std::move(table)}};
}

Section BreakdownSection(const cost::Breakdown& breakdown, size_t most_rows) {
  Table table{
      .titles = {"jobs>", "hours>", "cost>", "median>", "p90>", "median queue>", breakdown.by}};
  Usage rest;
  for (const cost::Share& share : breakdown.shares) {
    const Usage& usage = share.usage;
    if (table.rows.size() < most_rows || breakdown.shares.size() == most_rows + 1) {
      const bool has_namesake =
          std::ranges::count(breakdown.shares, share.name, &cost::Share::name) > 1;
      const Span name = share.name.empty()
                            ? Faint("none, or not known")
                            : Name(has_namesake ? absl::StrCat(share.name, " in ", share.repository,
                                                               share.repository.empty() ? "" : " ",
                                                               BaseName(share.workflow))
                                                : share.name);
      table.rows.push_back({Thousands(usage.jobs), Decimal(Hours(usage.seconds)), Money(usage),
                            Length(usage.median), Length(usage.p90), Length(usage.median_queue),
                            name});
      continue;
    }
    rest.AddSums(usage);
  }
  if (rest.jobs > 0) {
    table.rows.push_back({Thousands(rest.jobs), Decimal(Hours(rest.seconds)), Money(rest), "", "",
                          "",
                          Faint(absl::StrCat("the other ", breakdown.shares.size() - most_rows))});
  }
  return {{"By ", breakdown.by}, {std::move(table)}, /*folded=*/true};
}

void AddCounts(const char* lead, std::initializer_list<std::pair<int64_t, const char*>> counts,
               Items& items) {
  std::vector<std::string> parts;
  for (const auto& [count, what] : counts) {
    if (count > 0) parts.push_back(absl::StrCat(Thousands(count), " ", what));
  }
  if (!parts.empty()) items.push_back({{lead, Enumerate(parts), "."}});
}

Section RecordsSection(const Report& report) {
  const history::History& history = report.ledger.history;
  Items items;
  AddCounts("Records not counted: ",
            {{history.set_aside.duplicates, "duplicate"},
             {history.set_aside.repeated_by_rerun, "repeated by a re-run"},
             {history.set_aside.unfinished, "unfinished"},
             {history.set_aside.outside_dates, "outside the dates"}},
            items);
  AddCounts("Counted with no time: ",
            {{history.timeless.skipped, "skipped"},
             {history.timeless.without_runner, "never on a runner"},
             {history.timeless.negative, "with a negative duration"},
             {history.timeless.unknown, "with no start or end"}},
            items);
  AddCounts("The figures are too low, since the history lacks the jobs of ",
            {{history.runs_without_jobs, "of its runs"}}, items);
  if (report.ledger.joiner.empty())
    items.push_back({{"No workflows are available, so matrix axes and timeouts are not known."}});
  for (const auto& [kind, count] : report.joins) {
    constexpr std::array kMatchTexts = {" matched a job",
                                        " matched a matrix or a call that is not known",
                                        " matched several jobs", " matched no job"};
    Line line = {Thousands(count.records), count.records == 1 ? " record" : " records",
                 kMatchTexts.at(static_cast<int>(kind))};
    items.push_back({line += kind == cost::Joined::Kind::kJob
                                 ? Line{"."}
                                 : Line{": ", Name(Enumerate(count.names, 2))}});
  }
  items.push_back({{report.price_basis}});
  return {{"About these figures"}, {std::move(items)}};
}

}  // namespace

Document CostParts::All() const {
  Document all = summary;
  for (const Document* part : {&totals, &advice, &details, &breakdowns, &records})
    Append(all, *part);
  return all;
}

CostParts CostDocument(const Report& report, size_t most_rows) {
  CostParts parts;
  if (report.synthetic)
    parts.summary.emplace_back(
        Line{Notice("This is a demo. Its project and its history are synthetic.")});
  parts.summary.emplace_back(Headline(report));
  parts.advice = CutDocument(report, most_rows);
  parts.records.emplace_back(RecordsSection(report));
  if (report.billed)
    parts.records.emplace(parts.records.begin(),
                          BilledSection(*report.billed, /*has_history=*/true, most_rows));
  if (report.totals.jobs == 0) return parts;
  parts.totals.emplace_back(Totals(report));

  const cost::Timeouts& timeouts = report.timeouts;
  (report.savings.found.empty() ? parts.details : parts.advice)
      .emplace_back(SavingsSection(report, most_rows));
  if (!timeouts.never_finishing.empty()) parts.advice.emplace_back(NeverFinishingSection(report));
  if (!report.never_starting.empty()) parts.advice.emplace_back(NeverStartingSection(report));
  if (!report.waits.empty()) parts.details.emplace_back(WaitsSection(report.waits, most_rows));
  if (!timeouts.close_to_limit.empty())
    parts.details.emplace_back(
        TimedSection("Close to the limit", timeouts.close_to_limit, most_rows));
  if (!timeouts.never_passing.empty())
    parts.details.emplace_back(TimedSection("Never passes", timeouts.never_passing, most_rows));
  if (!report.waste.empty()) parts.details.emplace_back(WasteSection(report));
  for (const cost::Breakdown& breakdown : report.breakdowns) {
    if (breakdown.shares.size() > 1 || !breakdown.shares[0].name.empty())
      parts.breakdowns.emplace_back(BreakdownSection(breakdown, most_rows));
  }
  return parts;
}

Document CeilingDocument(const plan::Ceiling& ceiling, const cost::Prices& prices) {
  Table table{.titles = {"hours a day>", "a month>", "runner"}};
  for (const auto& [runner, share] : ceiling.by_runner) {
    cost::Spend spend;
    spend.Add(share.minutes_per_day / 60, prices.PerMinute(*share.example));
    table.rows.push_back({Decimal(spend.hours),
                          spend.usd ? Dollars(*spend.usd * cost::kDaysPerMonth) : "unpriced",
                          Name(runner.empty() ? kUnknownCell : runner)});
  }
  const std::string headline =
      table.rows.empty() ? "No scheduled job has a known timeout, so there is no ceiling to give."
                         : absl::StrCat("Ceiling: scheduled jobs can take at most ",
                                        Decimal(ceiling.hours_per_day()), " runner hours a day.");
  Document document = {Line{Strong(headline)},
                       Line{"The ceiling is timeouts times cron frequency, not actual spend. For "
                            "that, give --history FILE."}};
  if (!table.rows.empty()) Append(document, Document{std::move(table), Line{prices.Basis()}});
  if (ceiling.unknown > 0)
    document.emplace_back(Line{Notice("Left out because the time is not known: "),
                               Count(ceiling.unknown, "job or matrix", "jobs or matrices"), "."});
  return document;
}

}  // namespace muster::render

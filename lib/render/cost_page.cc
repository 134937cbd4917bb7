#include "lib/render/cost_page.h"

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <set>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "lib/base/containers.h"
#include "lib/cost/join.h"
#include "lib/cost/ledger.h"
#include "lib/cost/report.h"
#include "lib/cost/timeouts.h"
#include "lib/cost/usage.h"
#include "lib/plan/job.h"
#include "lib/render/cost_report.h"
#include "lib/render/cost_savings.h"
#include "lib/render/document.h"
#include "lib/render/phrases.h"
#include "lib/render/spend_phrases.h"

namespace muster::render {
namespace {

using cost::Hours;
using cost::Report;

constexpr size_t kMostBars = 12;

std::string Percent(double part, double whole) {
  return absl::StrFormat("%.1f%%", whole > 0 ? std::min(100 * part / whole, 100.0) : 0);
}

std::string Figure(std::string_view title, std::string_view note, std::string_view body) {
  return absl::StrCat("<figure><h2>", HtmlText(title), "</h2><p class=\"faint\">", note, "</p>\n",
                      body, "</figure>\n");
}

std::string Bar(std::string_view kind, const std::string& width) {
  return absl::StrCat("<i class=\"", kind, "\" style=\"width:", width, "\"></i>");
}

std::string BarRow(std::string_view name, std::string_view figure, std::string_view bars) {
  return absl::StrCat(R"(<div class="row"><span class="name">)", HtmlText(name), "</span><b>",
                      HtmlText(figure), "</b><div class=\"track\">", bars, "</div></div>\n");
}

using Axes = std::pair<std::string, std::string>;

std::optional<Axes> HeatAxes(const cost::Ledger& ledger) {
  std::map<Axes, int64_t> shared;
  for (const cost::Series& series : ledger.series) {
    if (series.kind != cost::Joined::Kind::kJob) continue;
    const plan::Coordinates values = series.job->AxisValues();
    if (!cost::AxisValueOf(series, "model").empty() &&
        !cost::AxisValueOf(series, "backend").empty())
      return Axes("model", "backend");
    if (values.size() > 1)
      shared[{values[0].first, values[1].first}] += cost::UsageOf(series.entries).seconds;
  }
  const auto most = std::ranges::max_element(shared, {}, [](const auto& it) { return it.second; });
  return most == shared.end() ? std::nullopt : std::optional(most->first);
}

std::vector<std::string> Largest(const std::map<std::string, double>& hours, size_t most) {
  std::vector<std::string> names = Mapped(hours, [](const auto& it) { return it.first; });
  std::ranges::stable_sort(names, std::greater(),
                           [&](const std::string& name) { return hours.at(name); });
  names.resize(std::min(names.size(), most));
  return names;
}

// The charts are plain HTML, which reflows on a narrow screen and needs no script. Each function
// returns an empty string if the report has no data for its chart.
std::string HoursByDayChart(const Report& report) {
  if (report.days.size() < 2) return "";
  constexpr size_t kMostColumns = 120;
  const size_t step = (report.days.size() + kMostColumns - 1) / kMostColumns;
  std::vector<cost::Day> columns;
  for (size_t i = 0; i < report.days.size(); i += step) {
    const std::span days =
        std::span(report.days).subspan(i, std::min(step, report.days.size() - i));
    cost::Day& mean = columns.emplace_back(cost::Day{days[0].day});
    for (const cost::Day& day : days) {
      mean.seconds += day.seconds / std::ssize(days);
      mean.killed_seconds += day.killed_seconds / std::ssize(days);
    }
  }
  const double highest = Hours(std::ranges::max(columns, {}, &cost::Day::seconds).seconds);
  const std::string bars = JoinMapped(columns, "", [&](const cost::Day& it) {
    return absl::StrCat("<div style=\"height:", Percent(Hours(it.seconds), highest), "\" title=\"",
                        absl::FormatCivilTime(it.day), ": ", Decimal(Hours(it.seconds)),
                        " hours\"><i style=\"height:",
                        Percent(Hours(it.killed_seconds), Hours(it.seconds)), "\"></i></div>");
  });
  return Figure(
      "Runner hours by day",
      absl::StrCat("Red is time in jobs that were killed at their limit.",
                   step > 1 ? absl::StrCat(" Each bar is the mean of ", step, " days.") : ""),
      absl::StrCat("<div class=\"scale\">", Decimal(highest), " h</div><div class=\"columns\">",
                   bars, "</div><div class=\"scale\"><span>",
                   absl::FormatCivilTime(report.days.front().day), "</span><span>",
                   absl::FormatCivilTime(report.days.back().day), "</span></div>"));
}

std::string SavingsChart(const Report& report) {
  const std::vector<cost::Saving>& all = report.savings.found;
  std::string rows;
  for (const cost::Saving& saving : std::span(all).first(std::min(all.size(), kMostBars))) {
    const double hours = Hours(saving.usage.seconds);
    rows += BarRow(JoinMapped(SavingTitle(saving).spans, "", &Span::text),
                   Decimal(hours / report.ledger.days()) + " h",
                   Bar("time", Percent(hours, Hours(all[0].usage.seconds))));
  }
  return rows.empty() ? "" : Figure("Savings", "In runner hours a day. The edits are below.", rows);
}

std::string WaitsChart(const Report& report) {
  const std::span waits = std::span(report.waits).first(std::min(report.waits.size(), kMostBars));
  if (waits.empty()) return "";
  const auto longest = static_cast<double>(std::ranges::max(waits, {}, &cost::Wait::p90).p90);
  return Figure("Waits", "From a run's creation to its end. Solid is the median, and pale the p90.",
                JoinMapped(waits, "", [&](const cost::Wait& it) {
                  const auto median = static_cast<double>(it.median);
                  return BarRow(WaitTitle(it), Duration(median),
                                Bar("time pale", Percent(static_cast<double>(it.p90), longest)) +
                                    Bar("time", Percent(median, longest)));
                }));
}

std::string CostliestJobsChart(const Report& report) {
  const std::vector<cost::Share> shares = cost::BreakDown(report.ledger, "job").shares;
  std::string rows;
  for (const cost::Share& share : std::span(shares).first(std::min(shares.size(), kMostBars))) {
    const cost::Usage& usage = share.usage;
    const std::string money = usage.has_price() ? ", " + Dollars(usage.usd()) : "";
    rows += BarRow(share.name, absl::StrCat(Decimal(Hours(usage.seconds)), " h", money),
                   Bar(2 * usage.killed > usage.jobs ? "killed" : "time",
                       Percent(Hours(usage.seconds), Hours(shares[0].usage.seconds))));
  }
  return rows.empty()
             ? ""
             : Figure("The most costly jobs",
                      "In runner hours. Red jobs were killed in most of their runs.", rows);
}

std::string LimitsChart(const Report& report) {
  const std::vector<cost::Timed>& all = report.timeouts.by_closeness;
  std::string rows;
  for (const cost::Timed& timed : std::span(all).first(std::min(all.size(), kMostBars))) {
    const auto p90 = static_cast<double>(timed.usage.p90->seconds);
    const double limit = 60.0 * timed.limit_minutes;
    const bool killed = timed.usage.p90->at_least;
    rows += BarRow(timed.series->name,
                   absl::StrCat(killed ? "≥ " : "", Duration(p90), " of ", timed.limit_minutes),
                   Bar(killed ? "killed pale" : "time pale", Percent(p90, limit)) +
                       Bar(timed.usage.median->at_least ? "killed" : "time",
                           Percent(static_cast<double>(timed.usage.median->seconds), limit)));
  }
  return rows.empty()
             ? ""
             : Figure("Durations against their limit",
                      "The full width is the timeout. Solid is the median, and pale the p90.",
                      rows);
}

// Shows hours by model and backend, or else by the two axes that share the most runner time.
std::string HeatMap(const Report& report) {
  constexpr size_t kMostRows = 16;
  constexpr size_t kMostColumns = 16;
  const std::optional<Axes> axes = HeatAxes(report.ledger);
  if (!axes) return "";
  std::map<Axes, double> cells;
  std::map<std::string, double> row_hours;
  std::map<std::string, double> column_hours;
  std::set<Axes> stuck;
  double hottest = 0;
  for (const cost::Series& series : report.ledger.series) {
    const Axes cell(cost::AxisValueOf(series, axes->first),
                    cost::AxisValueOf(series, axes->second));
    if (cell.first.empty() || cell.second.empty()) continue;
    const double hours = Hours(cost::UsageOf(series.entries).seconds);
    hottest = std::max(hottest, cells[cell] += hours);
    row_hours[cell.first] += hours;
    column_hours[cell.second] += hours;
    if (std::ranges::count(report.timeouts.never_finishing, &series,
                           &cost::NeverFinishingJob::series) > 0)
      stuck.insert(cell);
  }

  const std::vector<std::string> columns = Largest(column_hours, kMostColumns);
  std::string table = absl::StrCat(
      "<tr><th></th>",
      JoinMapped(columns, "",
                 [](const std::string& it) { return absl::StrCat("<th>", HtmlText(it), "</th>"); }),
      "</tr>\n");
  for (const std::string& row : Largest(row_hours, kMostRows)) {
    absl::StrAppend(
        &table, "<tr><th>", HtmlText(row), "</th>",
        JoinMapped(columns, "",
                   [&](const std::string& column) -> std::string {
                     const auto cell = cells.find({row, column});
                     if (cell == cells.end()) return "<td></td>";
                     return absl::StrCat(
                         "<td", stuck.contains(cell->first) ? " class=\"stuck\"" : "",
                         " style=\"--heat:", Percent(0.6 * cell->second + 0.05 * hottest, hottest),
                         "\">", Decimal(cell->second), "</td>");
                   }),
        "</tr>\n");
  }
  const bool cut = row_hours.size() > kMostRows || column_hours.size() > kMostColumns;
  return Figure(
      absl::StrCat("Hours by ", axes->first, " and ", axes->second),
      absl::StrCat("A red cell has a job that never finishes, and a blank one has no record.",
                   cut ? " Only the largest rows and columns are shown." : ""),
      absl::StrCat(R"(<div class="wide"><table class="heat">)", table, "</table></div>"));
}

constexpr std::string_view kHead = R"(<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<title>CI cost</title>
<style>
:root { color-scheme: light dark; --ink: #1f2630; --faint: #5f6b7a; --page: #fff; --well: #f1f4f8;
  --line: #d9dfe7; --time: #3572c6; --bad: #c8372d; --notice: #8f5b00; }
@media (prefers-color-scheme: dark) {
  :root { --ink: #e3e8ef; --faint: #9aa6b5; --page: #14181e; --well: #202731; --line: #333d4a;
    --time: #5b97e8; --bad: #f2766c; --notice: #e5b454; }
}
body { margin: 0 auto; max-width: 72rem; padding: 1rem 1.25rem 3rem; color: var(--ink);
  background: var(--page); font: 15px/1.5 system-ui, sans-serif; overflow-wrap: anywhere; }
h1 { font-size: 1.6rem; margin: .5rem 0; }
h2 { font-size: 1.15rem; margin: 1.75rem 0 .25rem; }
h3 { font-size: 1rem; margin: 1.25rem 0 0; }
p, ul { margin: .4rem 0; }
ul { padding-left: 1.25rem; }
header > p { font-size: 1.1rem; }
.name, pre { font-family: ui-monospace, monospace; font-size: .88em; }
.strong, .good, .bad { font-weight: 600; }
.faint, th { color: var(--faint); }
.bad { color: var(--bad); }
.notice { color: var(--notice); font-weight: 600; }
pre { background: var(--well); border-radius: 6px; padding: .6rem .8rem; margin: .4rem 0 .8rem 1.25rem; overflow-x: auto; }
summary { cursor: pointer; font-weight: 600; padding: .3rem 0; }
.wide { overflow-x: auto; }
table { border-collapse: collapse; margin: .4rem 0; overflow-wrap: normal; }
th, td { padding: .25rem .6rem; text-align: left; border-bottom: 1px solid var(--line); }
th { font-weight: 500; }
td:not(.number) { min-width: 14rem; }
.number { text-align: right; white-space: nowrap; font-variant-numeric: tabular-nums; }
.charts { display: grid; gap: 0 2.5rem; grid-template-columns: repeat(auto-fit, minmax(min(28rem, 100%), 1fr)); }
figure { margin: 0; min-width: 0; }
figure > p { font-size: .88rem; margin-top: 0; }
.scale { display: flex; justify-content: space-between; color: var(--faint); font-size: .8rem; }
.columns { display: flex; align-items: end; gap: 1px; height: 11rem; border-block: 1px solid var(--line); }
.columns div { flex: 1; display: flex; align-items: start; background: var(--time); }
.columns i { flex: 1; background: var(--bad); }
.row { display: grid; grid-template-columns: 1fr auto; gap: 0 .75rem; margin-bottom: .4rem; font-size: .9rem; align-items: end; }
.row b { font-weight: 500; white-space: nowrap; }
.track { grid-column: 1 / 3; position: relative; height: .5rem; background: var(--well); }
.track i { position: absolute; height: 100%; background: var(--time); }
.track .killed { background: var(--bad); }
.track .pale { opacity: .35; }
.heat th { border: 0; }
.heat tr:first-child th { text-align: right; }
.heat td { min-width: 3rem; text-align: right; border: 2px solid var(--page);
  background: color-mix(in srgb, var(--time) var(--heat, 0%), transparent); }
.heat .stuck { background: color-mix(in srgb, var(--bad) 60%, transparent); font-weight: 600; }
</style>
<h1>CI cost</h1>
)";

}  // namespace

std::string CostPage(const cost::Report& report) {
  constexpr size_t kMostRows = 100;
  const CostParts parts = CostDocument(report, kMostRows);
  return absl::StrCat(
      kHead, "<header>", ToHtml(parts.summary), "</header>\n<div class=\"charts\">",
      SavingsChart(report), WaitsChart(report), HoursByDayChart(report), HeatMap(report),
      CostliestJobsChart(report), LimitsChart(report), "</div>\n", ToHtml(parts.timeouts),
      parts.breakdowns.empty() ? "" : ToHtml({Section{{"Where the time goes"}, parts.breakdowns}}),
      ToHtml(parts.records), "</html>\n");
}

std::string CostPage(const Document& document) {
  return absl::StrCat(kHead, ToHtml(document), "</html>\n");
}

}  // namespace muster::render

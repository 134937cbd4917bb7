#include "lib/render/cost_page.h"

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <iterator>
#include <map>
#include <optional>
#include <set>
#include <span>
#include <string>
#include <string_view>
#include <tuple>
#include <utility>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "lib/base/containers.h"
#include "lib/base/wording.h"
#include "lib/cost/cut.h"
#include "lib/cost/join.h"
#include "lib/cost/ledger.h"
#include "lib/cost/report.h"
#include "lib/cost/timeouts.h"
#include "lib/cost/usage.h"
#include "lib/history/history.h"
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

// Two axes vary independently if two values of one both occur with the same two values of the
// other.
bool AreIndependent(const std::set<Axes>& cells) {
  std::set<Axes> columns_of_a_row;
  for (auto a = cells.begin(); a != cells.end(); ++a) {
    for (auto b = std::next(a); b != cells.end() && b->first == a->first; ++b) {
      if (!columns_of_a_row.emplace(a->second, b->second).second) return true;
    }
  }
  return false;
}

// Returns the independent axes that share the most runner time, and then the most cells.
std::optional<Axes> HeatAxes(const cost::Ledger& ledger) {
  OrderedMap<Axes, std::pair<int64_t, std::set<Axes>>> shared;
  for (const cost::Series& series : ledger.series) {
    if (series.kind != cost::Joined::Kind::kJob) continue;
    const plan::Coordinates values = series.job->AxisValues();
    const int64_t seconds = values.size() > 1 ? cost::UsageOf(series.entries).seconds : 0;
    for (auto a = values.begin(); a != values.end(); ++a) {
      for (auto b = a + 1; b != values.end(); ++b) {
        auto& [sum, cells] = shared[{a->first, b->first}];
        sum += seconds;
        cells.emplace(a->second, b->second);
      }
    }
  }
  std::optional<Axes> best;
  std::pair<int64_t, size_t> most;
  for (const auto& [axes, it] : shared) {
    const std::pair size(it.first, it.second.size());
    if (size > most && AreIndependent(it.second)) std::tie(best, most) = std::pair(axes, size);
  }
  return best;
}

std::vector<std::string> ByHours(const std::map<std::string, double>& hours) {
  std::vector<std::string> names = Mapped(hours, [](const auto& it) { return it.first; });
  std::ranges::stable_sort(names, std::greater(),
                           [&](const std::string& name) { return hours.at(name); });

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

std::string CutChart(const Report& report) {
  const cost::Cuts& cuts = report.cuts;
  if (cuts.curve.size() < 2) return "";
  const auto point = [](const cost::Tradeoff& it) {
    return absl::StrFormat("%.1f,%.1f", it.saved_percent,
                           100 - 100 * static_cast<double>(it.missed_runs) /
                                     static_cast<double>(std::max<int64_t>(it.failing_runs, 1)));
  };
  const auto line = [&](std::string_view kind, const std::vector<cost::Tradeoff>& points) {
    return absl::StrCat("<polyline class=\"", kind, "\" points=\"", JoinMapped(points, " ", point),
                        "\"/>");
  };
  std::string lines = line("chosen", cuts.curve) + line("backtest", cuts.backtest_curve);
  const bool proposes = cuts.proposal && !cuts.proposal->jobs.empty();
  if (proposes) lines += line("chosen dot", {2, cuts.proposal->effect});
  if (proposes && cuts.proposal->backtest)
    lines += line("backtest dot", {2, *cuts.proposal->backtest});
  return Figure(
      "Hours saved against failures missed",
      absl::StrCat("Jobs are taken off pull requests one by one. Blue is on the runs that they "
                   "were chosen from.",
                   cuts.backtest_curve.empty() ? "" : " Dashed red is the backtest.",
                   proposes ? " Dots mark the proposal." : ""),
      absl::StrCat(
          R"(<div class="scale">Failing runs missed, from 0 to 100%</div>)",
          R"(<svg viewBox="0 0 100 100" preserveAspectRatio="none">)",
          R"(<path d="M0 0h100M0 25h100M0 50h100M0 75h100M0 100h100M0 0v100M25 0v100M50 0v100M75 0v100M100 0v100"/>)",
          lines,
          R"(</svg><div class="scale"><span>0%</span><span>50% of hours saved</span><span>100%</span></div>)"));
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
  return rows.empty() ? "" : Figure("Savings", "In runner hours a day. The edits are above.", rows);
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

std::string HeatMap(const Report& report) {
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

  // The axis with fewer values gives the columns. Where they do not fit, each row wraps.
  constexpr size_t kMostColumns = 8;
  const bool turned = column_hours.size() > row_hours.size();
  const std::vector<std::string> columns = ByHours(turned ? row_hours : column_hours);
  std::string table =
      absl::StrCat("<table class=\"heat", columns.size() > kMostColumns ? " wrapped" : "",
                   "\"><thead><tr><th>", HtmlText(turned ? axes->second : axes->first), "</th>");
  for (const std::string& column : columns)
    absl::StrAppend(&table, "<th class=\"number\">", HtmlText(column), "</th>");
  table += "</tr></thead>\n";
  for (const std::string& row : ByHours(turned ? column_hours : row_hours)) {
    const auto cell_of = [&](const std::string& column) -> std::string {
      const auto cell = cells.find(turned ? Axes(column, row) : Axes(row, column));
      if (cell == cells.end()) return "<td></td>";
      return absl::StrCat("<td", stuck.contains(cell->first) ? " class=\"stuck\"" : "", " title=\"",
                          HtmlText(column), "\" style=\"--heat:",
                          Percent(0.6 * cell->second + 0.05 * hottest, hottest), "\">",
                          Decimal(cell->second), "</td>");
    };
    absl::StrAppend(&table, "<tr><th>", HtmlText(row), "</th>", JoinMapped(columns, "", cell_of),
                    "</tr>\n");
  }
  return Figure(absl::StrCat("Hours by ", axes->first, " and ", axes->second),
                "A red cell has a job that never finishes, and a blank one has no record.",
                table + "</table>");
}

constexpr std::string_view kStyle = R"(header > p { font-size: 1.1rem; }
.charts { columns: 28rem; column-gap: 2.5rem; }
figure { margin: 0; display: flow-root; break-inside: avoid; }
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
svg { display: block; width: 100%; height: 11rem; margin: .3rem 0; overflow: visible; }
svg * { fill: none; stroke: var(--line); vector-effect: non-scaling-stroke; }
.chosen { stroke: var(--time); stroke-width: 2; }
.backtest { stroke: var(--bad); stroke-width: 2; stroke-dasharray: 5 3; }
.dot { stroke-width: 10; stroke-linecap: round; stroke-dasharray: none; }
figure:has(.heat td:nth-child(6)) { column-span: all; }
.heat th { border: 0; white-space: normal; }
.heat td { text-align: right; border: 2px solid var(--page);
  background: color-mix(in srgb, var(--time) var(--heat, 0%), transparent); }
.heat .stuck { background: color-mix(in srgb, var(--bad) 60%, transparent); font-weight: 600; }
.heat.wrapped tr { display: flex; flex-wrap: wrap; }
.heat.wrapped tr > :first-child { flex: 100%; }
.heat.wrapped td:empty { display: none; }
.heat.wrapped td::before { content: attr(title) ": "; }
@media (max-width: 48rem) {
  .heat tr { gap: 0 .3rem; }
  .heat td, .heat .number { order: 0; flex: none; max-width: 90%; padding: 0 .3rem; font-size: .85rem; }
  .heat td:empty { display: none; }
  .heat td::before { content: attr(title) ": "; }
}
)";

}  // namespace

std::string CostPage(const cost::Report& report) {
  constexpr size_t kMostRows = 100;
  const CostParts parts = CostDocument(report, kMostRows);
  const history::History& history = report.ledger.history;
  std::vector<std::string> names =
      Mapped(history.repositories, [&](history::Texts::Id id) { return history.texts[id]; });
  if (names.empty() && !report.site.repository.empty()) names = {report.site.repository};
  const auto section = [](const char* title, const Document& body) {
    return body.empty() ? "" : ToHtml({Section{{title}, body}});
  };
  return HtmlPage(
      names.empty() ? "CI cost" : "CI cost of " + Enumerate(names, 3),
      absl::StrCat("<header>", ToHtml(parts.summary), "</header>\n",
                   section("What to do", parts.advice), section("Totals", parts.totals),
                   "<div class=\"charts\">", CutChart(report), HoursByDayChart(report),
                   SavingsChart(report), WaitsChart(report), CostliestJobsChart(report),
                   LimitsChart(report), HeatMap(report), "</div>\n", ToHtml(parts.details),
                   section("Where the time goes", parts.breakdowns), ToHtml(parts.records)),
      kStyle);
}

}  // namespace muster::render

#include "lib/render/cost_page.h"

#include <cstddef>
#include <string>
#include <string_view>

#include "absl/strings/str_cat.h"
#include "lib/cost/report.h"
#include "lib/render/cost_charts.h"
#include "lib/render/cost_report.h"
#include "lib/render/document.h"
#include "lib/render/html.h"

namespace muster::render {
namespace {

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
      CostliestJobsChart(report), LimitsChart(report), "</div>\n", ToHtml(parts.troubles),
      parts.breakdowns.empty() ? "" : ToHtml({Section{{"Where the time goes"}, parts.breakdowns}}),
      ToHtml(parts.records), "</html>\n");
}

std::string CostPage(const Document& document) {
  return absl::StrCat(kHead, ToHtml(document), "</html>\n");
}

}  // namespace muster::render

#include "lib/render/cost_json.h"

#include <array>
#include <cstddef>
#include <span>
#include <string>
#include <string_view>
#include <utility>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "lib/base/containers.h"
#include "lib/base/wording.h"
#include "lib/cost/advice.h"
#include "lib/cost/join.h"
#include "lib/cost/ledger.h"
#include "lib/cost/report.h"
#include "lib/cost/timeouts.h"
#include "lib/cost/usage.h"
#include "lib/edit/request.h"
#include "lib/expr/describe.h"
#include "lib/history/history.h"
#include "lib/render/cost_billing.h"
#include "lib/render/cost_cut.h"
#include "lib/render/cost_savings.h"
#include "lib/render/coverage_items.h"
#include "lib/render/json.h"
#include "lib/render/spend_phrases.h"

namespace muster::render {
namespace {

using cost::Report;

Json Named(const std::string& name, const std::string& workflow, const std::string& repository) {
  Json json = Json::object();
  SetIfKnown(json, "name", name);
  SetIfKnown(json, "workflow", workflow);
  SetIfKnown(json, "repository", repository);
  return json;
}

std::string_view JsonWord(cost::Advice::Kind kind) {
  using enum cost::Advice::Kind;
  switch (kind) {
    case kMeasure:
      return "MEASURE";
    case kRaise:
      return "RAISE_TIMEOUT";
    case kShard:
      return "SHARD";
    case kExclude:
      return "EXCLUDE";
  }
  return "";
}

std::string_view JsonWord(cost::Evidence evidence) {
  using enum cost::Evidence;
  switch (evidence) {
    case kNone:
      break;
    case kAnnotation:
      return "ANNOTATION";
    case kKnownLimit:
      return "KNOWN_LIMIT";
    case kRepeatedDuration:
      return "REPEATED_DURATION";
  }
  return "";
}

std::string_view JsonWord(cost::Joined::Kind kind) {
  using enum cost::Joined::Kind;
  switch (kind) {
    case kJob:
      return "joined";
    case kPart:
      return "partly_joined";
    case kAmbiguous:
      return "ambiguous";
    case kNothing:
      return "unjoined";
  }
  return "";
}

Json AdviceJson(const cost::Advice& advice) {
  using Kind = cost::Advice::Kind;
  Json json = {{"kind", JsonWord(advice.kind)}, {"applies", advice.possible}};
  if (!advice.possible || (advice.kind == Kind::kRaise && !advice.timeout_minutes)) return json;
  SetIfKnown(json, "timeout_minutes", advice.timeout_minutes);
  if (advice.shards > 0) json["shards"] = advice.shards;
  if (advice.kind == Kind::kMeasure) {
    json["runner_hours_once"] = Number(advice.spend.hours);
  } else {
    SetDailyChange(advice.spend, json);
  }
  if (advice.at_least) json["is_lower_bound"] = true;
  if (!advice.remainders.empty()) json["coverage"] = JsonArray(advice.remainders, RemainderJson);
  if (!advice.paste) return json;
  if (advice.paste->request) json["command"] = edit::CommandFor(*advice.paste->request);
  SetIfKnown(json, "rule", std::string_view(advice.paste->text));
  SetIfKnown(json, "source", advice.paste->location.FileAndLine());
  return json;
}

Json StuckJson(const cost::NeverFinishingJob& stuck, std::span<const cost::Advice> advice) {
  Json json = Named(stuck.series->name, stuck.series->workflow, stuck.series->repository);
  json.update({{"hours_per_day", Number(stuck.hours_per_day)},
               {"since", absl::FormatCivilTime(stuck.since)},
               {"killed", stuck.kills.size()},
               {"limit_minutes", stuck.limit_minutes},
               {"evidence", Mapped(stuck.evidence, [](cost::Evidence it) { return JsonWord(it); })},
               {"runs_cancelled", stuck.runs_cancelled},
               {"still_runs", stuck.still_runs},
               {"advice", JsonArray(advice, AdviceJson)}});
  return json;
}

Json TimedJson(const cost::Timed& timed) {
  Json json = UsageJson(
      timed.usage, Named(timed.series->name, timed.series->workflow, timed.series->repository));
  if (timed.limit_minutes > 0) json["limit_minutes"] = timed.limit_minutes;
  return json;
}

Json RecordsJson(const Report& report) {
  const history::History& history = report.ledger.history;
  Json json = {{"set_aside",
                {{"duplicates", history.set_aside.duplicates},
                 {"repeated_by_rerun", history.set_aside.repeated_by_rerun},
                 {"unfinished", history.set_aside.unfinished},
                 {"outside_dates", history.set_aside.outside_dates}}},
               {"without_time",
                {{"skipped", history.timeless.skipped},
                 {"no_runner", history.timeless.without_runner},
                 {"negative", history.timeless.negative},
                 {"unknown", history.timeless.unknown}}},
               {"runs_without_jobs", history.runs_without_jobs}};
  for (const auto& [kind, count] : report.joins) {
    Json& entry = json[std::string(JsonWord(kind))] = {{"records", count.records}};
    if (kind != cost::Joined::Kind::kJob) entry["names"] = count.names;
  }
  return json;
}

}  // namespace

Json UsageJson(const cost::Usage& usage, Json json) {
  json.update({{"jobs", usage.jobs},
               {"runner_seconds", usage.seconds},
               {"billed_minutes", usage.billed_minutes}});
  if (usage.has_price()) json["usd_micros"] = usage.usd_micros;
  json.update({{"unpriced_seconds", usage.unpriced_seconds}, {"killed", usage.killed}});
  for (const auto& [name, quantile] :
       {std::pair("median", usage.median), std::pair("p90", usage.p90),
        std::pair("median_queue", usage.median_queue), std::pair("p90_queue", usage.p90_queue)}) {
    if (quantile) json[absl::StrCat(name, "_seconds")] = quantile->seconds;
    if (quantile && quantile->at_least) json[absl::StrCat(name, "_is_lower_bound")] = true;
  }
  return json;
}

std::string CostJson(const Report& report) {
  Json json = {{"totals", UsageJson(report.totals)}, {"never_finishing", Json::array()}};
  if (report.synthetic) json["synthetic"] = true;
  for (size_t i = 0; i < report.advice.size(); ++i)
    json["never_finishing"].push_back(
        StuckJson(report.timeouts.never_finishing[i], report.advice[i]));
  SetSavings(report, json);
  SetCuts(report.cuts, json);
  json["waits"] = JsonArray(report.waits, WaitJson);
  if (report.billed) json["billed"] = BilledJson(*report.billed);
  json.update({{"runs_cancelled", report.timeouts.runs_cancelled},
               {"close_to_limit", JsonArray(report.timeouts.close_to_limit, TimedJson)},
               {"never_passing", JsonArray(report.timeouts.never_passing, TimedJson)},
               {"waste", Json::object()},
               {"by", Json::object()}});
  for (const cost::Waste& waste : report.waste)
    json["waste"][std::string(waste.id)] = UsageJson(waste.usage);
  for (const cost::Breakdown& breakdown : report.breakdowns) {
    json["by"][breakdown.by] = JsonArray(breakdown.shares, [](const cost::Share& it) {
      return UsageJson(it.usage, Named(it.name, it.workflow, it.repository));
    });
  }
  json["days"] = JsonArray(report.days, [](const cost::Day& it) {
    return Json{{"date", absl::FormatCivilTime(it.day)},
                {"runner_seconds", it.seconds},
                {"killed_seconds", it.killed_seconds}};
  });
  if (report.trend)
    json["trend"] = {{"days", report.trend->days},
                     {"hours_per_day_before", Number(report.trend->before)},
                     {"hours_per_day", Number(report.trend->latest)}};
  json["records"] = RecordsJson(report);
  return Dump(json);
}

namespace {

std::string CsvText(std::string_view text) {
  const std::string printable = Printable(text);
  const std::string_view start = absl::StripLeadingAsciiWhitespace(printable).substr(0, 1);
  const bool formula = !start.empty() && absl::StrContains("=+-@", start);
  // A spreadsheet would turn text such as 3.10, 1e5 or 3/4 into a number or a date.
  const bool number = !start.empty() &&
                      printable.find_first_not_of("0123456789.,:/-eE% ") == std::string::npos &&
                      printable.find_first_of("0123456789") != std::string::npos;
  return absl::StrCat("\"", formula || number ? "'" : "", expr::Doubled(printable, '"'), "\"");
}

}  // namespace

std::string CostCsv(const cost::Report& report) {
  constexpr std::array kColumns = {"jobs",
                                   "runner_seconds",
                                   "billed_minutes",
                                   "usd_micros",
                                   "unpriced_seconds",
                                   "killed",
                                   "median_seconds",
                                   "median_is_lower_bound",
                                   "p90_seconds",
                                   "p90_is_lower_bound",
                                   "median_queue_seconds"};
  std::string csv = absl::StrCat("by,name,workflow,", absl::StrJoin(kColumns, ","), "\n");
  for (const cost::Breakdown& breakdown : report.breakdowns) {
    for (const cost::Share& share : breakdown.shares) {
      const Json usage = UsageJson(share.usage);
      absl::StrAppend(&csv, CsvText(breakdown.by), ",", CsvText(share.name), ",",
                      CsvText(share.workflow), ",",
                      JoinMapped(kColumns, ",",
                                 [&](const char* column) {
                                   return usage.contains(column) ? usage[column].dump() : "";
                                 }),
                      "\n");
    }
  }
  return csv;
}

}  // namespace muster::render

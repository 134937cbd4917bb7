#include "lib/render/spend_phrases.h"

#include <cmath>
#include <string>
#include <string_view>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "lib/base/path.h"
#include "lib/base/wording.h"
#include "lib/cost/job_graph.h"
#include "lib/cost/prices.h"
#include "lib/cost/usage.h"
#include "lib/render/document.h"
#include "lib/render/json.h"
#include "lib/render/phrases.h"

namespace muster::render {

std::string Dollars(double usd, bool is_change) {
  const std::string_view rise = is_change && usd > 0 ? "+" : "";
  const double size = std::abs(usd);
  return absl::StrCat(usd < 0 ? "-" : rise, "$",
                      size >= 100 && size < 1000 ? absl::StrFormat("%.2f", size) : Decimal(size));
}

std::string Money(const cost::Usage& usage) {
  if (!usage.has_price()) return "unpriced";
  return Dollars(usage.usd()) + (usage.unpriced_seconds > 0 ? "+" : "");
}

std::string DailyChange(const cost::Spend& change) {
  const std::string hours = Signed(change.hours) + " runner hours a day";
  if (!change.usd) return change.hours == 0 ? hours : hours + " (unpriced)";
  const bool partly = change.unpriced_hours != 0;
  return absl::StrCat(hours, ", ", Dollars(*change.usd * cost::kDaysPerMonth, /*is_change=*/true),
                      " a month",
                      partly ? absl::StrCat(" on priced runners plus the unknown cost of ",
                                            Signed(change.unpriced_hours), " unpriced hours a day")
                             : "");
}

void SetDailyChange(const cost::Spend& change, Json& json) {
  json["runner_hours_per_day_change"] = Number(change.hours);
  json["unpriced_hours_per_day_change"] = Number(change.unpriced_hours);
  if (change.usd || change.unpriced_hours == 0)
    json["usd_micros_per_month_change"] =
        std::llround(change.usd.value_or(0) * cost::kDaysPerMonth * 1e6);
}

std::string DailyUsage(const cost::Usage& usage, double days) {
  return absl::StrCat(Decimal(cost::Hours(usage.seconds) / days), " hours a day, ",
                      usage.has_price()
                          ? absl::StrCat(Dollars(usage.usd() / days * cost::kDaysPerMonth),
                                         usage.unpriced_seconds > 0 ? "+" : "", " a month")
                          : "unpriced");
}

std::string RunsTitle(const std::string& workflow, std::string_view event) {
  return absl::StrCat(workflow.empty() ? "a run" : BaseName(workflow), event.empty() ? "" : " on ",
                      event);
}

Line WaitChangeLine(const cost::WaitChange& wait) {
  const std::string before = Duration(static_cast<double>(wait.before));
  const std::string after = Duration(static_cast<double>(wait.after));
  return {"The wait for ",
          Name(RunsTitle(wait.workflow, wait.event)),
          before == after ? " stays at " : " goes from " + before + " to ",
          Strong(after),
          " (median of ",
          Count(wait.runs, "run"),
          " that passed)."};
}

Json WaitChangeJson(const cost::WaitChange& wait) {
  Json json = Json::object();
  SetIfKnown(json, "workflow", wait.workflow);
  SetIfKnown(json, "event", wait.event);
  json.update({{"runs", wait.runs},
               {"before_median_seconds", wait.before},
               {"after_median_seconds", wait.after}});
  return json;
}

}  // namespace muster::render

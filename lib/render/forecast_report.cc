#include "lib/render/forecast_report.h"

#include <algorithm>
#include <string>
#include <utility>
#include <vector>

#include "absl/strings/str_cat.h"
#include "lib/base/containers.h"
#include "lib/base/wording.h"
#include "lib/cost/forecast.h"
#include "lib/cost/wait_forecast.h"
#include "lib/render/document.h"
#include "lib/render/json.h"
#include "lib/render/phrases.h"
#include "lib/render/spend_phrases.h"

namespace muster::render {
namespace {

using Gap = cost::WaitForecast::Gap;

std::string GapText(const cost::WaitForecast& wait) {
  if (wait.gap == Gap::kNoRuns) return "the history has no run of its jobs that passed";
  if (wait.gap == Gap::kUnknownLimit)
    return "a `max-parallel` changes, and it or its matrix is not known";
  return absl::StrCat(
      "the replay of its runs takes ", Duration(static_cast<double>(wait.change.before)),
      " before the change, but they really took ", Duration(static_cast<double>(wait.recorded)),
      ". If the workflow has changed since, use --since");
}

Item WaitItem(const cost::WaitForecast& wait) {
  if (wait.gap != Gap::kNone)
    return {{Notice("No forecast"), " of the wait for ",
             Name(RunsTitle(wait.change.workflow, wait.change.event)), ": ", GapText(wait), "."}};
  const auto estimate = [](const auto& it) {
    return Item{{Notice("estimate"), " for ", Name(it.first), ": ", it.second}};
  };
  return {WaitChangeLine(wait.change), Capped(Mapped(wait.estimates, estimate), 3)};
}

void AddWait(const cost::WaitForecast& wait, Json& json) {
  Json entry = WaitChangeJson(wait.change);
  if (wait.gap == Gap::kNone) {
    entry.update({{"estimated", !wait.estimates.empty()},
                  {"assumptions", JsonArray(wait.estimates, [](const auto& it) {
                     return Json{{"name", it.first}, {"assumption", it.second}};
                   })}});
  } else {
    for (const char* key : {"before_median_seconds", "after_median_seconds"}) entry.erase(key);
    entry["reason"] = GapText(wait);
  }
  json[wait.gap == Gap::kNone ? "waits" : "waits_left_out"].push_back(std::move(entry));
}

}  // namespace

Document ForecastDocument(const cost::Forecast& forecast) {
  const auto estimates =
      std::ranges::count_if(forecast.items, [](const auto& it) { return !it.estimate.empty(); });
  Line title = {Strong("Forecast: "),
                forecast.known() ? DailyChange(forecast.change) : "not known"};
  if (estimates > 0) title += {Notice(absl::StrCat(", with ", Count(estimates, "estimate")))};
  if (forecast.known() && !forecast.left_out.empty())
    title += {Notice(", with some jobs left out")};

  Items items = Capped(Mapped(forecast.items,
                              [](const cost::Forecast::Item& it) {
                                Item item{{Signed(it.change.hours), " h  ", Name(it.job->name)}};
                                if (!it.estimate.empty())
                                  item.details.push_back({{Notice("estimate: "), it.estimate}});
                                return item;
                              }),
                       10);
  for (const auto& [why, names] : forecast.left_out) {
    items.push_back({{Notice("Left out, because "), why, ": ",
                      Name(Enumerate(std::vector(names.begin(), names.end()), 3))}});
  }
  Document document = {title};
  if (!items.empty()) document = {Section{title, {std::move(items)}, /*folded=*/true}};
  if (!forecast.waits.empty()) document.emplace_back(Capped(Mapped(forecast.waits, WaitItem), 10));
  return document;
}

Json ForecastJson(const cost::Forecast& forecast) {
  Json json = Json::object();
  if (forecast.known()) SetDailyChange(forecast.change, json);
  json["jobs"] = JsonArray(forecast.items, [](const cost::Forecast::Item& item) {
    Json entry = {{"id", item.job->UnshardedId()},
                  {"name", item.job->name},
                  {"estimated", !item.estimate.empty()}};
    SetDailyChange(item.change, entry);
    SetIfKnown(entry, "assumption", item.estimate);
    return entry;
  });
  json["left_out"] = JsonArray(forecast.left_out, [](const auto& it) {
    return Json{{"reason", it.first}, {"names", it.second}};
  });
  json.update({{"waits", Json::array()}, {"waits_left_out", Json::array()}});
  for (const cost::WaitForecast& wait : forecast.waits) AddWait(wait, json);
  return json;
}

}  // namespace muster::render

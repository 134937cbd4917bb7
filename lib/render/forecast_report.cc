#include "lib/render/forecast_report.h"

#include <algorithm>
#include <utility>
#include <vector>

#include "absl/strings/str_cat.h"
#include "lib/base/containers.h"
#include "lib/base/wording.h"
#include "lib/cost/forecast.h"
#include "lib/render/document.h"
#include "lib/render/json.h"
#include "lib/render/phrases.h"
#include "lib/render/spend_phrases.h"

namespace muster::render {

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
  if (items.empty()) return {title};
  return {Section{title, {std::move(items)}, /*folded=*/true}};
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
  return json;
}

}  // namespace muster::render

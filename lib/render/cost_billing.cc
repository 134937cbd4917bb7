#include "lib/render/cost_billing.h"

#include <cmath>
#include <cstddef>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "absl/strings/str_cat.h"
#include "lib/base/containers.h"
#include "lib/cost/billing.h"
#include "lib/render/document.h"
#include "lib/render/json.h"
#include "lib/render/phrases.h"
#include "lib/render/spend_phrases.h"

namespace muster::render {
namespace {

std::string Minutes(const cost::Bill& bill) { return Thousands(std::llround(bill.minutes)); }

Json BillJson(const cost::Bill& bill, Json json = Json::object()) {
  json.update({{"minutes", Number(std::round(bill.minutes * 1e6) / 1e6)},
               {"gross_usd_micros", std::llround(bill.gross_usd * 1e6)}});
  if (bill.net_usd) json["net_usd_micros"] = std::llround(*bill.net_usd * 1e6);
  return json;
}

void AddCut(Table table, size_t most_rows, Document& document) {
  const size_t rows = table.rows.size();
  if (rows > most_rows)
    table.rows.erase(table.rows.begin() + static_cast<ptrdiff_t>(most_rows), table.rows.end());
  if (rows > 0) document.emplace_back(std::move(table));
  if (rows > most_rows)
    document.emplace_back(Line{Faint(absl::StrCat("and ", rows - most_rows, " more"))});
}

}  // namespace

Section BilledSection(const cost::Billed& billed, bool has_history, size_t most_rows) {
  const cost::Bill& total = billed.total;
  Document body = {
      Line{Strong(Minutes(total) + " minutes"), " of Actions, for ", Dollars(total.gross_usd),
           total.net_usd ? absl::StrCat(", or ", Dollars(*total.net_usd), " after discounts.")
                         : ". This form of the report does not say what was free."}};
  if (const std::optional<cost::Reconciled>& both = billed.reconciled) {
    body.emplace_back(Line{"Beside the history, from ", absl::FormatCivilTime(both->first_day),
                           " to ", absl::FormatCivilTime(both->last_day), ":"});
    AddCut({{"billed minutes>", "computed>", "billed cost>", "computed>", "workflow"},
            Mapped(both->lines,
                   [](const cost::Reconciled::Line& it) -> std::vector<Span> {
                     return {Minutes(it.billed), Thousands(it.computed.billed_minutes),
                             Dollars(it.billed.gross_usd), Money(it.computed),
                             it.workflow.empty() ? Strong("all") : Name(it.workflow)};
                   })},
           most_rows + 1, body);
  } else {
    if (has_history)
      body.emplace_back(
          Line{Notice("The history has none of its days and repositories to set beside it.")});
    AddCut({{"minutes>", "cost>", "workflow"},
            Mapped(billed.by_workflow,
                   [](const auto& it) -> std::vector<Span> {
                     return {Minutes(it.second), Dollars(it.second.gross_usd), Name(it.first)};
                   })},
           most_rows, body);
  }
  return {{"What GitHub billed"}, std::move(body)};
}

Json BilledJson(const cost::Billed& billed) {
  Json json = BillJson(billed.total);
  json["by_workflow"] = JsonArray(
      billed.by_workflow, [](const auto& it) { return BillJson(it.second, {{"name", it.first}}); });
  if (const std::optional<cost::Reconciled>& both = billed.reconciled) {
    json["beside_history"] = {
        {"first_day", absl::FormatCivilTime(both->first_day)},
        {"last_day", absl::FormatCivilTime(both->last_day)},
        {"lines", JsonArray(both->lines, [](const cost::Reconciled::Line& it) {
           Json line = BillJson(it.billed);
           SetIfKnown(line, "workflow", it.workflow);
           line["computed_minutes"] = it.computed.billed_minutes;
           if (it.computed.has_price()) line["computed_usd_micros"] = it.computed.usd_micros;
           return line;
         })}};
  }
  return json;
}

}  // namespace muster::render

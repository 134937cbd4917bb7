#include "lib/render/cost_billing.h"

#include <cmath>
#include <cstddef>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "absl/strings/str_cat.h"
#include "lib/base/containers.h"
#include "lib/base/wording.h"
#include "lib/cost/billing.h"
#include "lib/render/document.h"
#include "lib/render/json.h"
#include "lib/render/phrases.h"
#include "lib/render/spend_phrases.h"

namespace muster::render {
namespace {

std::string Minutes(double minutes) { return Thousands(std::llround(minutes)); }

Json MinutesJson(double minutes) { return Number(std::round(minutes * 1e6) / 1e6); }

Json BillJson(const cost::Bill& bill, Json json = Json::object()) {
  json.update({{"minutes", MinutesJson(bill.minutes)},
               {"gross_usd_micros", std::llround(bill.gross_usd * 1e6)}});
  if (bill.net_usd) json["net_usd_micros"] = std::llround(*bill.net_usd * 1e6);
  return json;
}

// A workflow's name starts with its repository if the bill covers several repositories.
Span NameOf(const cost::BillLine& line, const cost::Billed& billed) {
  if (line.workflow.empty()) return line.repository.empty() ? Strong("all") : Name(line.repository);
  return Name(billed.by_repository.size() > 1 && !line.repository.empty()
                  ? absl::StrCat(line.repository, " ", line.workflow)
                  : line.workflow);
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
  Document body = {Line{
      Strong(Minutes(total.minutes) + " minutes"), " of Actions, for ", Dollars(total.gross_usd),
      total.net_usd ? absl::StrCat(", or ", Dollars(*total.net_usd), " after discounts.")
                    : ". This form of the report does not say what was free."}};
  if (billed.overlap_minutes != 0) {
    body.emplace_back(
        Line{Notice(absl::StrCat("The reports overlap by ", Minutes(billed.overlap_minutes),
                                 " minutes, which count once."))});
  }
  if (billed.repeated_rows > 0) {
    body.emplace_back(
        Line{Notice(absl::StrCat(Count(billed.repeated_rows, "row repeats", "rows repeat"),
                                 " an earlier row of the same report. All are counted; if reports "
                                 "were joined, give each its own --billing."))});
  }
  const auto add_lines = [&](const std::vector<cost::BillLine>& lines, const char* title) {
    AddCut({{"minutes>", "cost>", title},
            Mapped(lines,
                   [&](const cost::BillLine& it) -> std::vector<Span> {
                     return {Minutes(it.billed.minutes), Dollars(it.billed.gross_usd),
                             NameOf(it, billed)};
                   })},
           most_rows, body);
  };
  if (billed.by_repository.size() > 1) add_lines(billed.by_repository, "repository");
  if (const std::optional<cost::Reconciled>& both = billed.reconciled) {
    body.emplace_back(Line{"Compared with the history, from ",
                           absl::FormatCivilTime(both->first_day), " to ",
                           absl::FormatCivilTime(both->last_day), ":"});
    AddCut({{"billed minutes>", "computed>", "billed cost>", "computed>", "workflow"},
            Mapped(both->lines,
                   [&](const cost::BillLine& it) -> std::vector<Span> {
                     return {Minutes(it.billed.minutes), Thousands(it.computed.billed_minutes),
                             Dollars(it.billed.gross_usd), Money(it.computed), NameOf(it, billed)};
                   })},
           most_rows + 1, body);
  } else {
    if (has_history)
      body.emplace_back(
          Line{Notice("The bill cannot be compared with the history, which covers none of its days "
                      "and repositories.")});
    add_lines(billed.by_workflow, "workflow");
  }
  if (!billed.by_workflow.empty() && billed.minutes_without_workflow != 0) {
    body.emplace_back(Line{Faint(absl::StrCat(Minutes(billed.minutes_without_workflow),
                                              " billed minutes name no workflow."))});
  }
  return {{"What GitHub billed"}, std::move(body)};
}

Json BilledJson(const cost::Billed& billed) {
  Json json = BillJson(billed.total);
  json["by_workflow"] = JsonArray(billed.by_workflow, [](const cost::BillLine& it) {
    Json line = {{"name", it.workflow}};
    SetIfKnown(line, "repository", it.repository);
    return BillJson(it.billed, std::move(line));
  });
  json["by_repository"] = JsonArray(billed.by_repository, [](const cost::BillLine& it) {
    return BillJson(it.billed, {{"name", it.repository}});
  });
  if (billed.overlap_minutes != 0) json["overlap_minutes"] = MinutesJson(billed.overlap_minutes);
  if (billed.repeated_rows > 0) json["repeated_rows"] = billed.repeated_rows;
  if (const std::optional<cost::Reconciled>& both = billed.reconciled) {
    json["beside_history"] = {{"first_day", absl::FormatCivilTime(both->first_day)},
                              {"last_day", absl::FormatCivilTime(both->last_day)},
                              {"lines", JsonArray(both->lines, [](const cost::BillLine& it) {
                                 Json line = BillJson(it.billed);
                                 SetIfKnown(line, "workflow", it.workflow);
                                 SetIfKnown(line, "repository", it.repository);
                                 line["computed_minutes"] = it.computed.billed_minutes;
                                 if (it.computed.has_price())
                                   line["computed_usd_micros"] = it.computed.usd_micros;
                                 return line;
                               })}};
  }
  return json;
}

}  // namespace muster::render

#include "lib/cost/billing.h"

#include <algorithm>
#include <functional>
#include <map>
#include <optional>
#include <set>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/strings/ascii.h"
#include "absl/time/civil_time.h"
#include "lib/base/containers.h"
#include "lib/base/path.h"
#include "lib/base/status_macros.h"
#include "lib/cost/ledger.h"
#include "lib/history/history.h"
#include "lib/history/records.h"
#include "lib/history/usage_report.h"

namespace muster::cost {
namespace {

using history::Charge;

std::optional<Reconciled> Reconcile(std::vector<Charge> charges, const Ledger& ledger) {
  const history::History& history = ledger.history;
  if (charges.empty() || history.days == 0) return std::nullopt;
  const auto [first, last] =
      std::ranges::minmax(Mapped(charges, [](const Charge& it) { return *it.day; }));
  Reconciled result{std::max(first, history.first_day),
                    std::min(last, history.first_day + history.days - 1)};
  const auto in_dates = [&](absl::CivilDay day) {
    return day >= result.first_day && day <= result.last_day;
  };
  const std::vector<std::string> recorded = Mapped(
      history.repositories,
      [&](history::Texts::Id it) { return absl::AsciiStrToLower(BaseName(history.texts[it])); });
  std::erase_if(charges, [&](const Charge& it) {
    return !in_dates(*it.day) || (!recorded.empty() && !it.repository.empty() &&
                                  !Contains(recorded, absl::AsciiStrToLower(it.repository)));
  });
  if (charges.empty()) return std::nullopt;

  std::map<std::string, Reconciled::Line> lines;
  for (const Charge& charge : charges) {
    for (const std::string& key : std::set<std::string>{"", charge.workflow})
      lines[key].billed.Add(charge);
  }
  const bool is_detailed = lines.size() > 1;
  for (const Entry& entry : ledger.entries) {
    if (entry.job->seconds() == 0 || !in_dates(history::DayOf(entry.job->time()))) continue;
    lines[""].computed.AddTime(entry, 0, entry.job->seconds());
    if (const std::string& workflow = ledger.series[entry.series].workflow;
        is_detailed && !workflow.empty())
      lines[workflow].computed.AddTime(entry, 0, entry.job->seconds());
  }
  for (const auto& [workflow, line] : lines)
    result.lines.push_back({workflow, line.billed, line.computed});
  std::ranges::stable_sort(std::span(result.lines).subspan(1), std::greater(),
                           [](const Reconciled::Line& it) { return it.billed.minutes; });
  return result;
}

}  // namespace

void Bill::Add(const Charge& charge) {
  minutes += charge.minutes;
  gross_usd += charge.gross_usd;
  net_usd = net_usd && charge.net_usd ? std::optional(*net_usd + *charge.net_usd) : std::nullopt;
}

absl::StatusOr<Billed> SumCharges(std::vector<Charge> charges, std::optional<absl::CivilDay> since,
                                  std::optional<absl::CivilDay> until, const Ledger* ledger) {
  if (since || until || ledger != nullptr) {
    for (const Charge& charge : charges) RETURN_IF_ERROR(charge.day.status());
    std::erase_if(
        charges, [&](const Charge& it) { return *it.day < since || (until && *it.day >= *until); });
  }
  Billed billed;
  std::map<std::string, Bill> by_workflow;
  for (const Charge& charge : charges) {
    billed.total.Add(charge);
    if (!charge.workflow.empty()) by_workflow[charge.workflow].Add(charge);
  }
  billed.by_workflow.assign(by_workflow.begin(), by_workflow.end());
  std::ranges::stable_sort(billed.by_workflow, std::greater(),
                           [](const auto& it) { return it.second.minutes; });
  if (ledger != nullptr) billed.reconciled = Reconcile(std::move(charges), *ledger);
  return billed;
}

}  // namespace muster::cost

#include "lib/cost/billing_overlap.h"

#include <algorithm>
#include <array>
#include <bitset>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <map>
#include <set>
#include <span>
#include <string>
#include <tuple>
#include <utility>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "absl/time/civil_time.h"
#include "lib/base/status_macros.h"
#include "lib/history/usage_report.h"

namespace muster::cost {
namespace {

using history::Charge;

// What a row is a sum over, the widest first.
constexpr std::array kParts = {&Charge::owner, &Charge::repository, &Charge::workflow,
                               &Charge::sku,   &Charge::user,       &Charge::cost_center};
using Parts = std::bitset<kParts.size()>;

std::string KeyOf(const Charge& charge, Parts parts) {
  std::string key;
  for (size_t i = 0; i < kParts.size(); ++i) {
    const std::string& text = charge.*kParts[i];
    if (parts[i]) key += kParts[i] == &Charge::workflow ? text : absl::AsciiStrToLower(text);
    key += '\n';
  }
  return key;
}

// What one report says of some usage.
struct Share {
  void Add(const Charge& charge) {
    rows.push_back(&charge);
    minutes += charge.minutes;
    gross_usd += charge.gross_usd;
    for (size_t i = 0; i < kParts.size(); ++i) {
      if (!(charge.*kParts[i]).empty()) named.set(i);
    }
  }

  std::vector<const Charge*> rows;
  double minutes = 0;
  double gross_usd = 0;
  Parts named;
};

using Shares = std::map<int, Share>;  // By report.

// Splits the rows by what all their reports name, for as long as that tells more.
absl::Status FindOverlap(const Shares& shares, Parts split_by, std::set<const Charge*>& dropped) {
  if (shares.size() < 2) return absl::OkStatus();
  Parts common = Parts().set();
  for (const auto& [report, share] : shares) common &= share.named;
  if ((common & ~split_by).any()) {
    std::map<std::string, Shares> groups;
    for (const auto& [report, share] : shares) {
      for (const Charge* row : share.rows) groups[KeyOf(*row, common)][report].Add(*row);
    }
    for (const auto& [key, group] : groups)
      RETURN_IF_ERROR(FindOverlap(group, common | split_by, dropped));
    return absl::OkStatus();
  }
  const Share& kept = std::ranges::max_element(shares, {}, [](const auto& it) {
                        return it.second.named.count();
                      })->second;
  for (const auto& [report, share] : shares) {
    if (&share == &kept) continue;
    // A spreadsheet may have rounded each amount to cents.
    const double rounding = 0.005 * static_cast<double>(share.rows.size() + kept.rows.size());
    if (std::abs(share.minutes - kept.minutes) > 1e-3 ||
        std::abs(share.gross_usd - kept.gross_usd) > rounding) {
      return absl::InvalidArgumentError(absl::StrCat(
          share.rows[0]->place, ": this report and ", kept.rows[0]->place,
          " disagree on the same usage of ", absl::FormatCivilTime(*kept.rows[0]->day), ": ",
          share.minutes, " minutes for $", share.gross_usd, ", and ", kept.minutes, " for $",
          kept.gross_usd, "; remove that day from the one that was downloaded first"));
    }
    dropped.insert(share.rows.begin(), share.rows.end());
  }
  return absl::OkStatus();
}

}  // namespace

absl::StatusOr<double> DropOverlap(std::vector<Charge>& charges) {
  std::map<absl::CivilDay, Shares> days;
  for (const Charge& charge : charges) days[*charge.day][charge.report].Add(charge);
  std::set<const Charge*> dropped;
  for (const auto& [day, shares] : days) RETURN_IF_ERROR(FindOverlap(shares, {}, dropped));
  double minutes = 0;
  std::vector<Charge> kept;
  for (Charge& charge : charges) {
    if (dropped.contains(&charge)) {
      minutes += charge.minutes;
    } else {
      kept.push_back(std::move(charge));
    }
  }
  charges = std::move(kept);
  return minutes;
}

int64_t CountRepeatedRows(std::span<const Charge> charges) {
  std::set<std::tuple<int, absl::CivilDay, std::string, double, double>> seen;
  return std::ranges::count_if(charges, [&](const Charge& it) {
    return it.day.ok() &&
           !seen.emplace(it.report, *it.day, KeyOf(it, Parts().set()), it.minutes, it.gross_usd)
                .second;
  });
}

}  // namespace muster::cost

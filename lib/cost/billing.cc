#include "lib/cost/billing.h"

#include <algorithm>
#include <array>
#include <bitset>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <set>
#include <span>
#include <string>
#include <string_view>
#include <tuple>
#include <utility>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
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

// The columns that a report groups its rows by, from the broadest to the narrowest.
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

// Groups rows by the columns that all reports fill in, then drops the less detailed reports' rows.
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

// Removes the charges that another report has too, and returns their minutes. Of two reports, the
// one that says more is kept. Fails if they disagree. Every charge must have its day.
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

// Counts the charges that are identical to an earlier one in the same report.
int64_t CountRepeatedRows(std::span<const Charge> charges) {
  std::set<std::tuple<int, absl::CivilDay, std::string, double, double>> seen;
  return std::ranges::count_if(charges, [&](const Charge& it) {
    return it.day.ok() &&
           !seen.emplace(it.report, *it.day, KeyOf(it, Parts().set()), it.minutes, it.gross_usd)
                .second;
  });
}

using RepositoryId = history::Texts::Id;

std::string RepositoryOf(const Charge& charge) {
  return charge.owner.empty() ? charge.repository
                              : absl::StrCat(charge.owner, "/", charge.repository);
}

// The names of repositories are the same in any letter case.
class Lines {
 public:
  BillLine& At(const std::string& repository, const std::string& workflow) {
    return lines_
        .try_emplace({absl::AsciiStrToLower(repository), workflow}, BillLine{repository, workflow})
        .first->second;
  }

  std::vector<BillLine> LargestFirst() const {
    std::vector<BillLine> lines = Mapped(lines_, [](const auto& it) { return it.second; });
    std::ranges::stable_sort(lines, std::greater(),
                             [](const BillLine& it) { return it.billed.minutes; });
    return lines;
  }

 private:
  std::map<std::pair<std::string, std::string>, BillLine> lines_;
};

// The days that a report, or several, is known to cover.
struct Period {
  void Add(absl::CivilDay day) {
    first = std::min(first, day);
    last = std::max(last, day);
  }
  bool Has(absl::CivilDay day) const { return day >= first && day <= last; }

  absl::CivilDay first = absl::CivilDay::max();
  absl::CivilDay last = absl::CivilDay::min();
};

// Finds the repository in the history that a charge belongs to.
class Matcher {
 public:
  Matcher(const history::History& history, const Billed& billed, std::string_view own)
      : is_pooled_(billed.by_repository.empty() ||
                   (history.repositories.empty() && billed.by_repository.size() == 1)) {
    if (history.repositories.empty() && !own.empty()) Add(own, 0);
    for (const RepositoryId id : history.repositories) Add(history.texts[id], id);
  }

  std::optional<RepositoryId> Of(const Charge& charge) const {
    if (is_pooled_) return 0;
    const auto found = ids_.find(absl::AsciiStrToLower(RepositoryOf(charge)));
    return found == ids_.end() ? std::nullopt : found->second;
  }
  RepositoryId Of(const history::PastJob& job) const { return is_pooled_ ? 0 : job.repository; }

 private:
  // A name without its owner matches only if one repository has it.
  void Add(std::string_view repository, RepositoryId id) {
    const std::string name = absl::AsciiStrToLower(repository);
    for (const std::string& key : {name, BaseName(name)}) {
      if (const auto [it, is_new] = ids_.try_emplace(key, id); it->second != id)
        it->second = std::nullopt;
    }
  }

  bool is_pooled_;  // One side names no repository, and there is nothing to tell apart.
  std::map<std::string, std::optional<RepositoryId>> ids_;
};

std::optional<Reconciled> Reconcile(std::span<const Charge> charges, const Ledger& ledger,
                                    const Matcher& matcher) {
  const history::History& history = ledger.history;
  const Period recorded{history.first_day, history.first_day + history.days - 1};
  std::map<int, Period> periods;  // By report.
  std::set<int> detailed;
  for (const Charge& charge : charges) {
    periods[charge.report].Add(*charge.day);
    if (!charge.workflow.empty()) detailed.insert(charge.report);
  }

  struct Covered {
    std::string name;
    std::set<int> reports;
  };
  std::map<RepositoryId, Covered> repositories;
  Period both;
  BillLine total;
  Lines lines;
  for (const Charge& charge : charges) {
    const std::optional<RepositoryId> id = matcher.Of(charge);
    if (!id || !recorded.Has(*charge.day)) continue;
    Covered& covered = repositories.try_emplace(*id, Covered{RepositoryOf(charge)}).first->second;
    covered.reports.insert(charge.report);
    both.Add(std::max(periods[charge.report].first, recorded.first));
    both.Add(std::min(periods[charge.report].last, recorded.last));
    total.billed.Add(charge);
    if (!charge.workflow.empty()) lines.At(covered.name, charge.workflow).billed.Add(charge);
  }
  if (repositories.empty()) return std::nullopt;

  for (const Entry& entry : ledger.entries) {
    const auto found = repositories.find(matcher.Of(*entry.job));
    if (entry.job->seconds() == 0 || found == repositories.end()) continue;
    const Covered& covered = found->second;
    const auto has_day = [&](int it) { return periods[it].Has(history::DayOf(entry.job->time())); };
    if (std::ranges::none_of(covered.reports, has_day)) continue;
    total.computed.AddTime(entry, 0, entry.job->seconds());
    const std::string& workflow = ledger.series[entry.series].workflow;
    if (!workflow.empty() && std::ranges::any_of(covered.reports, [&](int it) {
          return has_day(it) && detailed.contains(it);
        }))
      lines.At(covered.name, workflow).computed.AddTime(entry, 0, entry.job->seconds());
  }
  Reconciled result{both.first, both.last, lines.LargestFirst()};
  result.lines.insert(result.lines.begin(), total);
  return result;
}

absl::Status KeepDays(std::vector<Charge>& charges, std::optional<absl::CivilDay> since,
                      std::optional<absl::CivilDay> until) {
  Period all;
  for (const Charge& charge : charges) {
    RETURN_IF_ERROR(charge.day.status());
    all.Add(*charge.day);
  }
  std::erase_if(charges,
                [&](const Charge& it) { return *it.day < since || (until && *it.day >= *until); });
  if (!charges.empty()) return absl::OkStatus();
  return absl::InvalidArgumentError(
      absl::StrCat("--since and --until leave nothing of the usage report, which covers  ",
                   absl::FormatCivilTime(all.first), " to ", absl::FormatCivilTime(all.last)));
}

}  // namespace

void Bill::Add(const Charge& charge) {
  minutes += charge.minutes;
  gross_usd += charge.gross_usd;
  net_usd = net_usd && charge.net_usd ? std::optional(*net_usd + *charge.net_usd) : std::nullopt;
}

absl::StatusOr<Billed> SumCharges(std::vector<std::vector<Charge>> files,
                                  std::optional<absl::CivilDay> since,
                                  std::optional<absl::CivilDay> until, const Ledger* ledger,
                                  std::string_view repository) {
  std::vector<Charge> charges;
  int reports = 0;
  for (std::vector<Charge>& file : files) {
    const int before = reports;
    for (Charge& charge : file) {
      charge.report += before;
      reports = charge.report + 1;
      charges.push_back(std::move(charge));
    }
  }
  if (since || until || ledger != nullptr || reports > 1)
    RETURN_IF_ERROR(KeepDays(charges, since, until));
  Billed billed;
  if (reports > 1) {
    ASSIGN_OR_RETURN(billed.overlap_minutes, DropOverlap(charges));
  }
  billed.repeated_rows = CountRepeatedRows(charges);
  Lines repositories;
  Lines workflows;
  for (const Charge& charge : charges) {
    billed.total.Add(charge);
    const std::string name = RepositoryOf(charge);
    if (!name.empty()) repositories.At(name, "").billed.Add(charge);
    if (charge.workflow.empty()) {
      billed.minutes_without_workflow += charge.minutes;
    } else {
      workflows.At(name, charge.workflow).billed.Add(charge);
    }
  }
  billed.by_repository = repositories.LargestFirst();
  billed.by_workflow = workflows.LargestFirst();
  if (ledger != nullptr)
    billed.reconciled = Reconcile(charges, *ledger, Matcher(ledger->history, billed, repository));
  return billed;
}

}  // namespace muster::cost

// Sums GitHub's usage reports, and compares the billed minutes with those computed from history.

#ifndef MUSTER_LIB_COST_BILLING_H_
#define MUSTER_LIB_COST_BILLING_H_

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/time/civil_time.h"
#include "lib/cost/ledger.h"
#include "lib/cost/usage.h"
#include "lib/history/usage_report.h"

namespace muster::cost {

// What GitHub charged for some minutes.
struct Bill {
  void Add(const history::Charge& charge);

  double minutes = 0;
  double gross_usd = 0;
  std::optional<double> net_usd = 0;
};

// The bill for a workflow, for a repository, or for all.
struct BillLine {
  std::string repository;  // OWNER/NAME, or as much of that as the report says.
  std::string workflow;
  Bill billed;
  Usage computed;  // Set only in a comparison with the history.
};

// The bill compared with the history, over the days and the repositories that both cover.
struct Reconciled {
  absl::CivilDay first_day;
  absl::CivilDay last_day;
  std::vector<BillLine> lines;  // The total, and then the largest first.
};

struct Billed {
  Bill total;
  std::vector<BillLine> by_repository;  // The largest first.
  std::vector<BillLine> by_workflow;    // The largest first.
  double minutes_without_workflow = 0;
  double overlap_minutes = 0;  // Left out, since another report has them too.
  int64_t repeated_rows = 0;   // Counted, though an earlier row of their report is the same.
  std::optional<Reconciled> reconciled;  // Absent if there is no history of its days.
};

// Sums the charges of any number of files, each charge once. `until` is exclusive. Fails if it
// needs a date that is not clear, if reports disagree, or if no charge is within the dates.
//
// `ledger` may be null. If its history names no repository, it is assumed to belong to the only one
// that was billed, or else to `repository`.
absl::StatusOr<Billed> SumCharges(std::vector<std::vector<history::Charge>> files,
                                  std::optional<absl::CivilDay> since,
                                  std::optional<absl::CivilDay> until, const Ledger* ledger,
                                  std::string_view repository);

}  // namespace muster::cost

#endif  // MUSTER_LIB_COST_BILLING_H_

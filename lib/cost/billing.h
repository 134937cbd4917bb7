#ifndef MUSTER_LIB_COST_BILLING_H_
#define MUSTER_LIB_COST_BILLING_H_

#include <optional>
#include <string>
#include <utility>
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

// The bill beside the history, over the days and the repositories that both cover.
struct Reconciled {
  struct Line {
    std::string workflow;  // Empty for the total.
    Bill billed;
    Usage computed;
  };

  absl::CivilDay first_day;
  absl::CivilDay last_day;
  std::vector<Line> lines;  // The total, and then the largest first.
};

struct Billed {
  Bill total;
  std::vector<std::pair<std::string, Bill>> by_workflow;  // The largest first.
  std::optional<Reconciled> reconciled;  // Absent if there is no history of its days.
};

// `until` is exclusive, and `ledger` may be null. Fails if it needs a date that is not clear.
absl::StatusOr<Billed> SumCharges(std::vector<history::Charge> charges,
                                  std::optional<absl::CivilDay> since,
                                  std::optional<absl::CivilDay> until, const Ledger* ledger);

}  // namespace muster::cost

#endif  // MUSTER_LIB_COST_BILLING_H_

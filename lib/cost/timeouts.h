// Infers why jobs were cancelled, and finds jobs that hang, never finish or are near their timeout.

#ifndef MUSTER_LIB_COST_TIMEOUTS_H_
#define MUSTER_LIB_COST_TIMEOUTS_H_

#include <cstdint>
#include <optional>
#include <set>
#include <vector>

#include "absl/time/civil_time.h"
#include "lib/cost/ledger.h"
#include "lib/cost/usage.h"

namespace muster::cost {

// Gives a cause to cancelled jobs that neither an annotation nor a known limit explains: from a
// newer run of the same branch, from a row of the same matrix that failed, or from a duration that
// repeats.
void InferCauses(Ledger& ledger);

// Returns the timeout, in minutes, at which a job of this length was most likely killed.
int LikelyLimit(int64_t seconds);

// A job that is usually quick, and sometimes runs to its limit.
struct Hang {
  std::vector<const Entry*> kills;
  int64_t longest_success = 0;
  int limit_minutes = 0;  // The timeout to propose, well above every passing run.
};

std::optional<Hang> FindHang(const Series& series);

// A job that keeps being killed at its limit, and has not passed since.
struct NeverFinishingJob {
  const Series* series = nullptr;
  std::vector<const Entry*> kills;
  std::set<Evidence> evidence;
  absl::CivilDay since;
  bool since_the_start = false;  // It never passed in the history, so it may have begun earlier.
  double runs_per_day = 0;
  double hours_per_day = 0;
  int limit_minutes = 0;
  std::optional<int> hosted_limit_minutes;
  int64_t longest_kill = 0;
  std::optional<int64_t> measured;  // The longest success beyond the limit.
  int64_t runs_cancelled = 0;       // Runs in which only such jobs went wrong.
  bool still_runs = true;           // False if its workflow has excluded it since.
};

// A job with how long it takes.
struct Timed {
  const Series* series = nullptr;
  Usage usage;
  int limit_minutes = 0;
};

struct Timeouts {
  std::vector<NeverFinishingJob> never_finishing;
  int64_t runs_cancelled = 0;       // Runs cancelled by those jobs alone.
  std::vector<Timed> by_closeness;  // Each job with a known limit, the closest to it first.
  std::vector<Timed> close_to_limit;
  std::vector<Timed> never_passing;
};

Timeouts FindTimeouts(const Ledger& ledger);

}  // namespace muster::cost

#endif  // MUSTER_LIB_COST_TIMEOUTS_H_

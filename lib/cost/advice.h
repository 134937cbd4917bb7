// Advises what to do about a job that never finishes, and says which edit does it.

#ifndef MUSTER_LIB_COST_ADVICE_H_
#define MUSTER_LIB_COST_ADVICE_H_

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "absl/time/civil_time.h"
#include "lib/base/source.h"
#include "lib/cost/prices.h"
#include "lib/cost/timeouts.h"
#include "lib/coverage/axis_coverage.h"
#include "lib/edit/request.h"
#include "lib/plan/job.h"
#include "lib/plan/plan.h"

namespace muster::cost {

// The assumed time from a job's start to its first test, which the records do not show.
inline constexpr int kAssumedSetupMinutes = 5;

// Text to paste, and where. For what `muster edit` can do, the API fills those in from the request.
struct Paste {
  std::string text;
  Location location;  // Unset if the text belongs in the catalog.
  std::optional<edit::Request> request;
};

// One thing to do about a job that never finishes.
struct Advice {
  enum class Kind { kMeasure, kRaise, kShard, kExclude };

  Kind kind = Kind::kMeasure;
  bool possible = true;
  std::optional<int> timeout_minutes;  // Absent until a run has been measured.
  int64_t shards = 0;
  // The change in runner time: a one-off amount for kMeasure, and otherwise an amount per day.
  Spend spend;
  bool at_least = false;  // `spend` and `shards` are lower bounds, taken from killed runs.
  std::vector<coverage::Remainder> remainders;
  std::optional<Paste> paste;  // Absent if the job is in no plan.
};

// Returns the options in the order in which to try them.
std::vector<Advice> Advise(const NeverFinishingJob& stuck, std::span<const plan::Plan> plans,
                           absl::CivilDay today);

// Returns the request for a job's timeout. It names the workflow only if another has such a job
// too.
edit::Request TimeoutRequest(const plan::Job& job, int minutes, std::span<const plan::Plan> plans);

}  // namespace muster::cost

#endif  // MUSTER_LIB_COST_ADVICE_H_

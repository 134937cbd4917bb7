#ifndef MUSTER_LIB_COST_ADVICE_H_
#define MUSTER_LIB_COST_ADVICE_H_

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "absl/time/civil_time.h"
#include "lib/base/source.h"
#include "lib/cost/prices.h"
#include "lib/cost/timeouts.h"
#include "lib/coverage/axis_coverage.h"
#include "lib/plan/job.h"
#include "lib/plan/plan.h"

namespace muster::cost {

// What the records cannot show: how long a job takes before its first test.
inline constexpr int kAssumedSetupMinutes = 5;

// Text to paste, and where.
struct Paste {
  std::string text;
  Location location;  // Nowhere for the catalog.
};

// One thing to do about a job that never finishes.
struct Advice {
  enum class Kind { kMeasure, kRaise, kShard, kExclude };

  Kind kind = Kind::kMeasure;
  bool possible = true;
  std::optional<int> timeout_minutes;  // Absent until a run has been measured.
  int64_t shards = 0;
  // The change in runner time: once for measuring, and else a day.
  Spend spend;
  bool at_least = false;  // It rests on killed runs alone, as does `shards`.
  std::vector<coverage::Remainder> remainders;
  std::optional<Paste> paste;  // Absent if the job is in no plan.
};

// In the order in which to try them.
std::vector<Advice> Advise(const Stuck& stuck, std::span<const plan::Plan> plans,
                           absl::CivilDay today);

// The narrowest edits that affect just this job: a rule for the catalog if its row came from there,
// and else lines for its workflow.
Paste TimeoutRule(const plan::Job& job, int minutes, std::span<const plan::Plan> plans,
                  std::string_view reason);
Paste ShardRule(const plan::Job& job, int64_t shards);
Paste ExcludeRule(const plan::Job& job, std::string_view reason, absl::CivilDay expires);

}  // namespace muster::cost

#endif  // MUSTER_LIB_COST_ADVICE_H_

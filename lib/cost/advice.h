// Advises what to do about a job that never finishes, and writes the lines to paste.

#ifndef MUSTER_LIB_COST_ADVICE_H_
#define MUSTER_LIB_COST_ADVICE_H_

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "absl/time/civil_time.h"
#include "lib/base/source.h"
#include "lib/cost/prices.h"
#include "lib/cost/timeouts.h"
#include "lib/coverage/axis_coverage.h"
#include "lib/plan/job.h"
#include "lib/plan/plan.h"

namespace muster::cost {

// The assumed time from a job's start to its first test, which the records do not show.
inline constexpr int kAssumedSetupMinutes = 5;

// Text to paste, and where.
struct Paste {
  std::string text;
  Location location;  // Unset if the text belongs in the catalog.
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

// These return the smallest edit that affects only this job: a catalog rule if its row comes from
// the catalog, and otherwise lines for its workflow.
Paste TimeoutRule(const plan::Job& job, int minutes, std::span<const plan::Plan> plans,
                  std::string_view reason);
Paste ShardRule(const plan::Job& job, int64_t shards);
Paste ExcludeRule(const plan::Job& job, std::string_view reason, absl::CivilDay expires);

// Returns the `muster edit` command, quoted for a shell, that takes a job off an event or sets its
// timeout in minutes. `workflow` is for a name that several workflows have.
std::string EditCommand(std::string_view job, std::variant<std::string_view, int> event_or_minutes,
                        std::string_view workflow = "");

}  // namespace muster::cost

#endif  // MUSTER_LIB_COST_ADVICE_H_

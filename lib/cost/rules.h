#ifndef MUSTER_LIB_COST_RULES_H_
#define MUSTER_LIB_COST_RULES_H_

#include <cstdint>
#include <span>
#include <string_view>

#include "absl/time/civil_time.h"
#include "lib/cost/advice.h"
#include "lib/plan/job.h"

namespace muster::cost {

// The narrowest edits that affect just this job: a rule for the catalog if its row came from there,
// and else lines for its workflow.
Paste TimeoutRule(const plan::Job& job, int minutes, std::span<const plan::Plan> plans,
                  std::string_view reason);
Paste ShardRule(const plan::Job& job, int64_t shards);
Paste ExcludeRule(const plan::Job& job, std::string_view reason, absl::CivilDay expires);

}  // namespace muster::cost

#endif  // MUSTER_LIB_COST_RULES_H_

#ifndef MUSTER_LIB_COST_CAUSES_H_
#define MUSTER_LIB_COST_CAUSES_H_

#include <cstdint>

#include "lib/cost/ledger.h"

namespace muster::cost {

// Gives a cause to cancelled jobs that neither an annotation nor a known limit explains: from a
// newer run of the same branch, from a row of the same matrix that failed, or from a duration that
// repeats.
void InferCauses(Ledger& ledger);

// The timeout, in minutes, at which a job of this length was most likely killed.
int LimitBehind(int64_t seconds);

}  // namespace muster::cost

#endif  // MUSTER_LIB_COST_CAUSES_H_

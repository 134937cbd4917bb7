#ifndef MUSTER_LIB_DIFF_RECOMPUTED_H_
#define MUSTER_LIB_DIFF_RECOMPUTED_H_

#include <vector>

#include "lib/diff/pairing.h"
#include "lib/diff/scenario_diff.h"
#include "lib/plan/plan.h"

namespace muster::diff {

// The outputs that paired jobs of two plans rest on, and whose ingredients differ.
std::vector<Recomputed> FindRecomputed(const Pairing& pairing, const plan::Plan& before,
                                       const plan::Plan& after);

}  // namespace muster::diff

#endif  // MUSTER_LIB_DIFF_RECOMPUTED_H_

// Finds the changes that only open scenarios show.

#ifndef MUSTER_LIB_DIFF_OPEN_SCENARIOS_H_
#define MUSTER_LIB_DIFF_OPEN_SCENARIOS_H_

#include <span>
#include <vector>

#include "lib/diff/scenario_diff.h"

namespace muster::diff {

// Removes from the diffs of open scenarios what ordinary ones already show, and drops empty diffs.
// The changes that remain need a label, an input or a branch that no ordinary scenario has.
void KeepAllUnexplained(std::span<const ScenarioDiff> ordinary, std::vector<ScenarioDiff>& open);

}  // namespace muster::diff

#endif  // MUSTER_LIB_DIFF_OPEN_SCENARIOS_H_

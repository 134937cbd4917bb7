#ifndef MUSTER_LIB_DIFF_RESIDUE_H_
#define MUSTER_LIB_DIFF_RESIDUE_H_

#include <span>
#include <vector>

#include "lib/diff/scenario_diff.h"

namespace muster::diff {

// Removes from open scenarios' diffs what the ordinary ones already show, and those with no more.
// What is left are changes behind a label, an input or a branch that no ordinary scenario has.
void KeepResidues(std::span<const ScenarioDiff> ordinary, std::vector<ScenarioDiff>& open);

}  // namespace muster::diff

#endif  // MUSTER_LIB_DIFF_RESIDUE_H_

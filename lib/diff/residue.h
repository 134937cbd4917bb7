#ifndef MUSTER_LIB_DIFF_RESIDUE_H_
#define MUSTER_LIB_DIFF_RESIDUE_H_

#include <span>

#include "lib/diff/scenario_diff.h"

namespace muster::diff {

// Removes from an open scenario's diff what the ordinary ones already show. What is left are
// changes behind a label, an input or a branch that no ordinary scenario has.
void KeepResidue(std::span<const ScenarioDiff> ordinary, ScenarioDiff& open);

}  // namespace muster::diff

#endif  // MUSTER_LIB_DIFF_RESIDUE_H_

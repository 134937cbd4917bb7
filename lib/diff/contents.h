// Finds the changes that ordinary plans do not show: edits inside jobs, and in open scenarios.

#ifndef MUSTER_LIB_DIFF_CONTENTS_H_
#define MUSTER_LIB_DIFF_CONTENTS_H_

#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "lib/diff/scenario_diff.h"
#include "lib/plan/definition.h"
#include "lib/plan/plan.h"

namespace muster::diff {

// The only entry of `parts` for a new job that every scenario skips.
inline constexpr std::string_view kWholeJob = "all";

// A job with an edit to a part that plans leave out, such as its steps or its container.
struct InnerEdit {
  std::shared_ptr<const plan::Definition> job;  // The job after the change.
  std::vector<std::string> parts;
};

// Leaves out edits whose effect `diffs` already show. Both sides have plans of the same scenarios.
std::vector<InnerEdit> FindInnerEdits(std::span<const plan::Plan> before,
                                      std::span<const plan::Plan> after,
                                      std::span<const ScenarioDiff> diffs);

// Removes from the diffs of open scenarios what ordinary ones already show, and drops empty diffs.
// The changes that remain need a label, an input or a branch that no ordinary scenario has.
void KeepAllUnexplained(std::span<const ScenarioDiff> ordinary, std::vector<ScenarioDiff>& open);

}  // namespace muster::diff

#endif  // MUSTER_LIB_DIFF_CONTENTS_H_

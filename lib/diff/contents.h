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

// The one part of a new job that no scenario runs, as behind a guard for another repository.
inline constexpr std::string_view kWholeJob = "all";

// A job with an edit to a part that plans leave out, such as its steps or its container.
struct InnerEdit {
  std::shared_ptr<const plan::Definition> job;  // After the change.
  std::vector<std::string> parts;
};

// It leaves out what `diffs` already tell. The plans are those of the same scenarios on each side.
std::vector<InnerEdit> FindInnerEdits(std::span<const plan::Plan> before,
                                      std::span<const plan::Plan> after,
                                      std::span<const ScenarioDiff> diffs);

// Removes from open scenarios' diffs what the ordinary ones already show, and those with no more.
// What is left are changes behind a label, an input or a branch that no ordinary scenario has.
void KeepAllUnexplained(std::span<const ScenarioDiff> ordinary, std::vector<ScenarioDiff>& open);

}  // namespace muster::diff

#endif  // MUSTER_LIB_DIFF_CONTENTS_H_

#ifndef MUSTER_LIB_DIFF_SUMMARY_H_
#define MUSTER_LIB_DIFF_SUMMARY_H_

#include <algorithm>
#include <span>
#include <string>
#include <vector>

#include "lib/diff/edits.h"
#include "lib/diff/scenario_diff.h"
#include "lib/plan/plan.h"

namespace muster::diff {

// Jobs of one workflow that come, go or move in the same scenarios, or all that one edit touches.
struct Group {
  enum class Kind { kRemoved, kAdded, kMoved, kChanged };

  // Whether the edit is to whole workflows, such as their triggers.
  bool of_runs() const { return !edits.empty() && std::ranges::all_of(edits, &Edit::of_run); }

  Kind kind = Kind::kChanged;
  std::vector<std::string> scenarios;  // For a move, those that it leaves.
  // Where moved jobs go, or where removed ones still run.
  std::vector<std::string> destinations;
  // For changed jobs, what that edit comes to. It is more than one if it differs from row to row.
  std::vector<Edit> edits;
  std::vector<Change> jobs;
};

// Tells each change once, for people. `after` are the new plans of the same scenarios.
std::vector<Group> Summarise(std::span<const ScenarioDiff> diffs,
                             std::span<const plan::Plan> after);

}  // namespace muster::diff

#endif  // MUSTER_LIB_DIFF_SUMMARY_H_

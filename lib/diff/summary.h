#ifndef MUSTER_LIB_DIFF_SUMMARY_H_
#define MUSTER_LIB_DIFF_SUMMARY_H_

#include <span>
#include <string>
#include <vector>

#include "lib/diff/edits.h"
#include "lib/diff/scenario_diff.h"
#include "lib/planner/project.h"

namespace muster::diff {

// Jobs of one workflow to which the same happens in the same scenarios.
struct Group {
  enum class Kind { kRemoved, kAdded, kMoved, kChanged };

  Kind kind = Kind::kChanged;
  std::vector<std::string> scenarios;  // For a move, those that it leaves.
  // Where moved jobs go, or where removed ones still run.
  std::vector<std::string> destinations;
  std::vector<Edit> edits;  // Those that all share. Each job has its own name.
  std::vector<Change> jobs;
};

// Tells each change once, for people. `after` are the new plans of the same scenarios.
std::vector<Group> Summarise(std::span<const ScenarioDiff> diffs,
                             std::span<const planner::Plan> after);

}  // namespace muster::diff

#endif  // MUSTER_LIB_DIFF_SUMMARY_H_

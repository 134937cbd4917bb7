// Groups the differences of all scenarios, so that a report lists each change once.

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

// Jobs of one workflow added, removed or moved in the same scenarios, or all that one edit changes.
struct Group {
  enum class Kind { kRemoved, kAdded, kMoved, kChanged };

  // Whether the edit is to whole workflows, such as their triggers.
  bool of_runs() const { return !edits.empty() && std::ranges::all_of(edits, &Edit::of_run); }

  Kind kind = Kind::kChanged;
  std::vector<std::string> scenarios;  // For a move, the scenarios that the jobs leave.
  // Where moved jobs go, or where removed ones still run.
  std::vector<std::string> destinations;
  // For changed jobs, the effect of the edit. There are several if it differs from row to row.
  std::vector<Edit> edits;
  std::vector<Change> jobs;
};

// `after` holds the new plans of the same scenarios as `diffs`.
std::vector<Group> Summarise(std::span<const ScenarioDiff> diffs,
                             std::span<const plan::Plan> after);

}  // namespace muster::diff

#endif  // MUSTER_LIB_DIFF_SUMMARY_H_

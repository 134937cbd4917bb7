// Compares the plans of one scenario before and after a change.

#ifndef MUSTER_LIB_DIFF_SCENARIO_DIFF_H_
#define MUSTER_LIB_DIFF_SCENARIO_DIFF_H_

#include <memory>
#include <string>
#include <vector>

#include "lib/diff/edits.h"
#include "lib/diff/pairing.h"
#include "lib/expr/source.h"
#include "lib/plan/job.h"
#include "lib/plan/plan.h"
#include "lib/plan/scenario.h"

namespace muster::diff {

// A job that is added has no `before`, and one that is removed no `after`.
struct Change {
  const plan::Job& job() const { return after != nullptr ? *after : *before; }

  const plan::Job* before = nullptr;
  const plan::Job* after = nullptr;
  std::vector<Edit> edits;
};

// An unknown output whose steps, or what they read, were edited. Jobs that use it may differ.
struct Recomputed {
  std::shared_ptr<const expr::Source> source;
  std::vector<std::string> edited;  // The names of the steps and files that differ.
  Jobs jobs;
};

// What a change does to one scenario. Skipped jobs count as absent.
struct ScenarioDiff {
  bool lists_changes() const { return !added.empty() || !removed.empty() || !changed.empty(); }
  bool identical() const { return !lists_changes() && recomputed.empty() && not_compared.empty(); }

  // Names the runs that differ. In an open scenario, those are only some of its event's.
  std::string Where() const;

  plan::Scenario scenario;
  const plan::Plan* base = nullptr;
  const plan::Plan* head = nullptr;
  plan::Tally before;
  plan::Tally after;
  Jobs added;
  Jobs removed;
  std::vector<Change> changed;

  std::vector<Recomputed> recomputed;

  // Workflows that start here on one side, and could not be evaluated on the other.
  std::vector<std::string> not_compared;
  bool is_narrowed = false;  // Whether the scenario's name adds the label or input that it takes.
};

Jobs PresentJobs(const plan::Plan& plan);

// The result points into the plans.
ScenarioDiff ComparePlans(const plan::Plan& before, const plan::Plan& after);

}  // namespace muster::diff

#endif  // MUSTER_LIB_DIFF_SCENARIO_DIFF_H_

#ifndef MUSTER_LIB_PLANNER_PROJECT_H_
#define MUSTER_LIB_PLANNER_PROJECT_H_

#include <memory>
#include <span>
#include <vector>

#include "absl/status/statusor.h"
#include "lib/actions/contexts.h"
#include "lib/actions/library.h"
#include "lib/actions/run.h"
#include "lib/base/diagnostics.h"
#include "lib/base/file_tree.h"
#include "lib/catalog/catalog.h"
#include "lib/plan/job.h"
#include "lib/plan/scenario.h"

namespace muster::planner {

// Everything that plans are made from.
struct Project {
  std::shared_ptr<const FileTree> files;
  actions::Library library;
  std::shared_ptr<const catalog::Catalog> catalog;  // Never null, but empty if there is none.
  actions::Repository repository;
};

// The jobs of one scenario.
struct Plan {
  plan::Scenario scenario;
  plan::SharedJobs jobs;
  std::vector<actions::Run> runs;  // Those that start; with explanations, the others too.
};

// True for a schedule, and for a push to the default branch. Only their runs keep their locks.
bool FollowsDefaultBranch(const plan::Scenario& scenario, const actions::Repository& repository);

enum class Explain { kNo, kYes };

// Fails only for a catalog matrix that is too large.
absl::StatusOr<Plan> MakePlan(const Project& project, const plan::Scenario& scenario,
                              Explain explain = Explain::kNo);
absl::StatusOr<std::vector<Plan>> MakePlans(const Project& project,
                                            std::span<const plan::Scenario> scenarios);

// What would fail in these plans' runs. Each problem is told once, with a scenario that meets it.
Diagnostics RunProblems(std::span<const Plan> plans);

}  // namespace muster::planner

#endif  // MUSTER_LIB_PLANNER_PROJECT_H_

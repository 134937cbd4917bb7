// Opens and plans the two sides of a diff: the base and the head.

#ifndef MUSTER_LIB_PLANNER_SIDES_H_
#define MUSTER_LIB_PLANNER_SIDES_H_

#include <array>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "lib/host/snapshot.h"
#include "lib/plan/plan.h"
#include "lib/plan/scenario.h"
#include "lib/planner/project.h"

namespace muster::planner {

struct Sides {
  Snapshot base;
  Snapshot head;
};

// Opens what `diff [BASE [HEAD]]` names: revisions, a range, folders or catalog files. It refuses a
// word that could mean two of these, since a change can add a file of any name.
absl::StatusOr<Sides> OpenSides(std::span<const std::string> arguments,
                                const std::optional<std::string>& repo);

// Gives both sides the same repository name and default branch, where only one side knows them.
void ShareRepository(const Sides& sides, Project& base, Project& head);

// Plans the same scenarios for a base and a head. If running a step is unreliable on one side, its
// result is used on neither, since known rows beside an unknown would look removed.
absl::StatusOr<std::vector<std::vector<plan::Plan>>> PlanBothSides(
    const std::array<const Project*, 2>& projects, std::span<const plan::Scenario> scenarios);

}  // namespace muster::planner

#endif  // MUSTER_LIB_PLANNER_SIDES_H_

// Names one scenario, or says more about every scenario.

#ifndef MUSTER_LIB_API_PROJECT_SCENARIOS_H_
#define MUSTER_LIB_API_PROJECT_SCENARIOS_H_

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "lib/base/changes.h"
#include "lib/catalog/census.h"
#include "lib/host/snapshot.h"
#include "lib/plan/scenario.h"
#include "lib/planner/project.h"

namespace muster::api {

// Each field is spelled as its flag takes it.
struct ScenarioOptions {
  // Whether they name one scenario. A ref, a cron and the like imply their event.
  bool names_one() const { return named || Event(); }
  std::optional<std::string> Event() const;

  // Whether they ask about the catalog's matrices alone.
  bool about_matrices() const { return matrix || target_os; }
  catalog::Focus focus() const { return {matrix, Event(), target_os, changed_files}; }

  // That one scenario, or else all the ordinary ones of the projects. It first reads the changed
  // files, if `changed` or `changed_since` names any.
  absl::StatusOr<std::vector<plan::Scenario>> Choose(
      std::span<const planner::Project* const> projects, const Snapshot& snapshot);

  // The scenario that each replayed commit stands for.
  absl::StatusOr<plan::Scenario> ToReplay(std::span<const planner::Project* const> projects) const;

  // Adds what holds for every scenario: changed files, context values and assumptions.
  absl::Status Refine(plan::Scenario& scenario) const;

  std::optional<std::string> event;
  std::optional<std::string> named;
  std::optional<std::string> type;
  std::optional<std::string> ref;
  std::optional<std::string> base;
  std::optional<std::string> cron;
  std::optional<std::string> changed_since;
  std::optional<std::string> matrix;
  std::optional<std::string> target_os;
  std::optional<int> replay;
  bool fork = false;
  std::vector<std::string> changed;
  SharedChanges changed_files;
  std::vector<std::string> labels;
  std::vector<std::string> inputs;
  std::vector<std::string> context;
  std::vector<std::string> assumptions;
};

}  // namespace muster::api

#endif  // MUSTER_LIB_API_PROJECT_SCENARIOS_H_

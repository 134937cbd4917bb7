// The options and loading code that the tools which read workflows share.

#ifndef MUSTER_LIB_API_PROJECT_INPUTS_H_
#define MUSTER_LIB_API_PROJECT_INPUTS_H_

#include <memory>
#include <optional>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "lib/api/inputs.h"
#include "lib/base/changes.h"
#include "lib/catalog/catalog.h"
#include "lib/catalog/usage.h"
#include "lib/host/snapshot.h"
#include "lib/plan/scenario.h"
#include "lib/planner/project.h"
#include "lib/steps/machine.h"

namespace muster::api {

// Reads a snapshot's workflows. `catalog` may be null.
absl::StatusOr<planner::Project> Load(const Snapshot& snapshot,
                                      std::shared_ptr<const catalog::Catalog> catalog,
                                      const planner::LoadOptions& options, Log& log);

// Reads the snapshot's catalog too. If that does not load, this logs its errors and fails.
absl::StatusOr<planner::Project> Load(const Snapshot& snapshot, const planner::LoadOptions& options,
                                      Log& log);

using MakeMachine = absl::StatusOr<std::unique_ptr<steps::Machine>> (*)(const Snapshot&,
                                                                        steps::MachineOptions);

struct StepOptions {
  MakeMachine make = nullptr;  // No step runs if this is null.
  steps::MachineOptions machine;
};

// Owns the machines that run projects' steps, and takes them from the projects when destroyed.
class Machines {
 public:
  explicit Machines(StepOptions options) : options_(std::move(options)) {}
  ~Machines();

  // Gives `project` a machine. If the sandbox is not available, it logs that once instead.
  void Equip(planner::Project& project, const Snapshot& snapshot, Log& log);

 private:
  StepOptions options_;
  std::vector<std::pair<planner::Project*, std::unique_ptr<steps::Machine>>> given_;
};

// The checks that branch protection requires.
struct RequiredOptions {
  // Returns these checks and the catalog's, without duplicates.
  absl::StatusOr<std::vector<catalog::RequiredCheck>> Checks(const catalog::Catalog& catalog) const;

  std::vector<std::string> names;
  std::vector<std::string> exports;  // The paths of JSON files exported from GitHub.
};

// The options that choose scenarios. Each field holds its value as the flag takes it.
struct ScenarioOptions {
  // Whether the options name one scenario. A ref, a cron and the like imply their event.
  bool names_one() const { return named || Event(); }
  std::optional<std::string> Event() const;

  // Whether the options ask only about the catalog's matrices.
  bool about_matrices() const { return matrix || target_os; }
  catalog::Focus focus() const { return {matrix, Event(), target_os, changed_files}; }

  // Returns the scenario that the options name, or else all ordinary scenarios of the projects. It
  // first reads the changed files, if `changed` or `changed_since` is set.
  absl::StatusOr<std::vector<plan::Scenario>> Choose(
      std::span<const planner::Project* const> projects, const Snapshot& snapshot);

  // Returns the scenario in which each replayed commit is evaluated.
  absl::StatusOr<plan::Scenario> ToReplay(std::span<const planner::Project* const> projects) const;

  // Adds the options that apply to every scenario: changed files, context values and assumptions.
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

#endif  // MUSTER_LIB_API_PROJECT_INPUTS_H_

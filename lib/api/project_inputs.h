// What the tools that read workflows have in common.

#ifndef MUSTER_LIB_API_PROJECT_INPUTS_H_
#define MUSTER_LIB_API_PROJECT_INPUTS_H_

#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "absl/status/statusor.h"
#include "lib/api/inputs.h"
#include "lib/catalog/catalog.h"
#include "lib/catalog/facts.h"
#include "lib/host/snapshot.h"
#include "lib/planner/load.h"
#include "lib/planner/project.h"
#include "lib/steps/machine.h"

namespace muster::api {

// Reads a snapshot's workflows. `catalog` may be null.
absl::StatusOr<planner::Project> Load(const Snapshot& snapshot,
                                      std::shared_ptr<const catalog::Catalog> catalog,
                                      const planner::LoadOptions& options, Log& log);

// Reads its catalog too. Reports one that does not load, and fails.
absl::StatusOr<planner::Project> Load(const Snapshot& snapshot, const planner::LoadOptions& options,
                                      Log& log);

using MakeMachine = absl::StatusOr<std::unique_ptr<steps::Machine>> (*)(const Snapshot&,
                                                                        steps::MachineOptions);

struct StepOptions {
  MakeMachine make = nullptr;  // Only with this does a repository's code run.
  steps::MachineOptions machine;
};

// Gives projects a machine for as long as it lasts.
class Machines {
 public:
  explicit Machines(StepOptions options) : options_(std::move(options)) {}
  ~Machines();

  // If steps cannot be confined, it says so once and gives none.
  void Equip(planner::Project& project, const Snapshot& snapshot, Log& log);

 private:
  StepOptions options_;
  std::vector<std::pair<planner::Project*, std::unique_ptr<steps::Machine>>> given_;
};

// The checks that branch protection requires.
struct RequiredOptions {
  // These and the catalog's, each once.
  absl::StatusOr<std::vector<catalog::RequiredCheck>> Checks(const catalog::Catalog& catalog) const;

  std::vector<std::string> names;
  std::vector<std::string> exports;  // Files of GitHub's JSON.
};

}  // namespace muster::api

#endif  // MUSTER_LIB_API_PROJECT_INPUTS_H_

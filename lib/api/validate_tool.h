// The library call behind `validate`: what is wrong with the workflows and the catalog.

#ifndef MUSTER_LIB_API_VALIDATE_TOOL_H_
#define MUSTER_LIB_API_VALIDATE_TOOL_H_

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/time/civil_time.h"
#include "lib/api/inputs.h"
#include "lib/api/project_inputs.h"
#include "lib/checks/check_context.h"
#include "lib/checks/exclusions.h"
#include "lib/checks/findings.h"
#include "lib/host/snapshot.h"
#include "lib/planner/project.h"

namespace muster::api {

struct ValidateOptions {
  // kEveryFinding is kFindings for all files, with each place in a finding of its own.
  enum class Goal { kFindings, kEveryFinding, kNewBaseline, kExcludes };

  Goal goal = Goal::kFindings;
  planner::LoadOptions project;
  ScenarioOptions settings;  // Only its context values and assumptions are used.
  RequiredOptions required;
  std::vector<std::string> files;  // Report only on these paths, given as the user typed them.
  std::optional<std::string> baseline;
  std::optional<absl::CivilDay> today;
  bool folds_repeats = true;  // Equal findings at several places become one.
};

struct ValidateResult {
  planner::Project project;
  std::unique_ptr<checks::CheckContext> context;
  std::vector<std::string> files;  // Those of the options, from the root.
  checks::Findings findings;
  std::vector<checks::Exclusion> excludes;
  bool lacks_excludes = false;  // The list is incomplete, because a file does not load.
};

absl::StatusOr<std::unique_ptr<ValidateResult>> Validate(const Snapshot& snapshot,
                                                         ValidateOptions options, Log& log);

}  // namespace muster::api

#endif  // MUSTER_LIB_API_VALIDATE_TOOL_H_

#ifndef MUSTER_LIB_CLI_SCENARIO_FLAGS_H_
#define MUSTER_LIB_CLI_SCENARIO_FLAGS_H_

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "lib/base/changes.h"
#include "lib/host/snapshot.h"
#include "lib/catalog/census.h"
#include "lib/cli/flags.h"
#include "lib/plan/scenario.h"
#include "lib/planner/project.h"

namespace muster::cli {

// The flags that name a scenario, or say more about every scenario.
class ScenarioFlags {
 public:
  void Declare(Flags& flags);
  // Only those that settle unknowns, for a tool that always looks at every scenario.
  void DeclareSettings(Flags& flags);

  // Whether they name one scenario. --ref, --cron and the like imply their event.
  bool names_one() const { return named_ || Event(); }

  // Whether they ask about the catalog's matrices alone.
  bool about_matrices() const { return matrix_ || target_os_; }
  catalog::Focus focus() const { return {matrix_, Event(), target_os_, changed_files_}; }

  // That one scenario, or else all the ordinary ones of the projects. `snapshot` is where
  // --changed-since looks.
  absl::StatusOr<std::vector<plan::Scenario>> Choose(
      std::span<const planner::Project* const> projects, const Snapshot& snapshot);

  // How many commits --replay asks for, and the scenario that each of them stands for.
  std::optional<int> replay() const { return replay_; }
  absl::StatusOr<plan::Scenario> ToReplay(std::span<const planner::Project* const> projects) const;

  // Adds what holds for every scenario: changed files, context values and assumptions.
  absl::Status Refine(plan::Scenario& scenario) const;

 private:
  std::optional<std::string> Event() const;
  absl::StatusOr<plan::Scenario> TheOne(std::span<const planner::Project* const> projects) const;

  std::optional<std::string> event_;
  std::optional<std::string> named_;
  std::optional<std::string> type_;
  std::optional<std::string> ref_;
  std::optional<std::string> base_;
  std::optional<std::string> cron_;
  std::optional<std::string> changed_since_;
  std::optional<std::string> matrix_;
  std::optional<std::string> target_os_;
  std::optional<int> replay_;
  bool fork_ = false;
  std::vector<std::string> changed_;
  SharedChanges changed_files_;  // Once scenarios are chosen.
  std::vector<std::string> labels_;
  std::vector<std::string> inputs_;
  std::vector<std::string> context_;
  std::vector<std::string> assumptions_;
};

}  // namespace muster::cli

#endif  // MUSTER_LIB_CLI_SCENARIO_FLAGS_H_

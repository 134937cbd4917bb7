// The flags of the tools that read workflows.

#ifndef MUSTER_LIB_CLI_PROJECT_FLAGS_H_
#define MUSTER_LIB_CLI_PROJECT_FLAGS_H_

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "lib/api/project_inputs.h"
#include "lib/cli/command.h"
#include "lib/cli/flags.h"
#include "lib/planner/project.h"
#include "lib/planner/remotes.h"

namespace muster::cli {

// The flags that choose the repository, its workflows and the other repositories that it calls.
class ProjectFlags {
 public:
  void Declare(Flags& flags, bool with_revision = true);

  // Returns the options from the flags and the environment. They point into this object.
  absl::StatusOr<planner::LoadOptions> Options();

  const SnapshotFlags& input() const { return input_; }

 private:
  SnapshotFlags input_;
  planner::LoadOptions options_;
  std::vector<std::string> remotes_;
  bool fetch_ = false;
  std::optional<planner::Fetcher> fetcher_;
};

// The flags --run-steps and --step-timeout. Nothing else lets a repository's code run.
struct StepFlags {
  void Declare(Flags& flags);
  absl::StatusOr<api::StepOptions> Options(const planner::LoadOptions& project,
                                           Console& console) const;

  api::MakeMachine sandbox = nullptr;
  bool run_steps = false;
  std::optional<int> timeout_seconds;
};

void DeclareScenario(Flags& flags, api::ScenarioOptions& options);
// Declares only --context and --assume, for a tool that always looks at every scenario.
void DeclareSettings(Flags& flags, api::ScenarioOptions& options);
void DeclareRequired(Flags& flags, api::RequiredOptions& options);

// If `sandbox` is null, --run-steps fails and says that this build has no sandbox.
std::unique_ptr<Command> MakeCostCommand(api::MakeMachine sandbox);
std::unique_ptr<Command> MakeDiffCommand(api::MakeMachine sandbox);
std::unique_ptr<Command> MakeEditCommand(api::MakeMachine sandbox);
std::unique_ptr<Command> MakeGatherCommand(api::MakeMachine sandbox);
std::unique_ptr<Command> MakeJobsCommand(api::MakeMachine sandbox);

}  // namespace muster::cli

#endif  // MUSTER_LIB_CLI_PROJECT_FLAGS_H_

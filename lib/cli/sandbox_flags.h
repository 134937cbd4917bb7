#ifndef MUSTER_LIB_CLI_SANDBOX_FLAGS_H_
#define MUSTER_LIB_CLI_SANDBOX_FLAGS_H_

#include <atomic>
#include <memory>
#include <optional>
#include <vector>

#include "absl/status/status.h"
#include "lib/host/snapshot.h"
#include "lib/cli/console.h"
#include "lib/cli/flags.h"
#include "lib/cli/project_flags.h"
#include "lib/planner/project.h"
#include "lib/steps/machine.h"

namespace muster::cli {

// --run-steps, which is the one thing that lets a repository's code run.
class SandboxFlags {
 public:
  SandboxFlags() = default;
  SandboxFlags(const SandboxFlags&) = delete;
  SandboxFlags& operator=(const SandboxFlags&) = delete;
  ~SandboxFlags();

  void Declare(Flags& flags);

  // Gives the project a machine that lasts as long as this, if the flag is there. If the walls
  // cannot be raised, it says so and gives none.
  absl::Status Equip(planner::Project& project, const Snapshot& snapshot, const ProjectFlags& given,
                     const Console& console);

  // Clears the line of progress.
  void EndProgress();

 private:
  bool run_steps_ = false;
  std::optional<int> timeout_seconds_;
  std::vector<std::unique_ptr<steps::Machine>> machines_;
  std::atomic<int> started_ = 0;
};

}  // namespace muster::cli

#endif  // MUSTER_LIB_CLI_SANDBOX_FLAGS_H_

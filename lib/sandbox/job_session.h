#ifndef MUSTER_LIB_SANDBOX_JOB_SESSION_H_
#define MUSTER_LIB_SANDBOX_JOB_SESSION_H_

#include <cstddef>
#include <functional>
#include <memory>
#include <mutex>
#include <set>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "lib/base/file_tree.h"
#include "lib/sandbox/site.h"
#include "lib/sandbox/store.h"
#include "lib/steps/machine.h"

namespace muster::sandbox {

// The records of $GITHUB_OUTPUT or $GITHUB_ENV. It fails where the runner would.
absl::StatusOr<steps::Variables> ParseRecords(std::string_view text);

// The outputs and masks of the commands that a step prints. It fails on those that the runner
// refuses.
absl::StatusOr<steps::StepResult> ParsePrintedCommands(std::string_view printed);

// The last few lines.
std::string EndOf(std::string_view printed);

// What steps have left, by all that they and the steps before them were given.
struct Remembered {
  steps::StepResult step_result;
  bool read_seldom_read = false;
};
using Memory = absl::flat_hash_map<size_t, Remembered>;

// One run of a job at a site. It does no work for as long as `memory` knows every answer.
class JobSession final : public steps::Session {
 public:
  static absl::StatusOr<std::unique_ptr<steps::Session>> Start(Site& site, Memory& memory,
                                                               steps::EventInfo event_info,
                                                               std::unique_lock<std::mutex> turn);

  const steps::Setting& setting() const override { return setting_; }
  absl::StatusOr<const FileTree*> CheckOut(const steps::Checkout& checkout) override;
  absl::StatusOr<std::string> Download(const std::string& repository,
                                       const std::string& ref) override;
  steps::StepResult Run(const steps::Launch& launch) override;

 private:
  JobSession(Site& site, Memory& memory, steps::EventInfo event_info,
             std::unique_lock<std::mutex> turn)
      : site_(site), memory_(memory), event_info_(std::move(event_info)), turn_(std::move(turn)) {}

  // What is made up for a checkout of a repository, which is empty for the workflow's own.
  steps::EventInfo EventInfoIn(const std::string& repository) const;
  absl::Status PrepareWorkspace(const Store& store);
  absl::Status CatchUp();
  absl::StatusOr<Remembered> Perform(const steps::Launch& launch);
  steps::Variables EnvironmentOf(const steps::Launch& launch) const;
  absl::Status Collect(std::string_view printed, steps::StepResult& step_result) const;

  Site& site_;
  Memory& memory_;
  steps::EventInfo event_info_;
  std::unique_lock<std::mutex> turn_;
  steps::Setting setting_;
  size_t so_far_ = 0;  // Stands for the steps up to here.
  std::vector<std::function<absl::Status()>> put_off_;
  std::set<std::string> downloaded_;
  bool has_history_ = false;
  bool lacks_files_ = false;
  std::vector<std::string> submodules_;
};

}  // namespace muster::sandbox

#endif  // MUSTER_LIB_SANDBOX_JOB_SESSION_H_

// Runs the steps of one job in the sandbox, collects what they write, and caches the results.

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

// Parses the contents of $GITHUB_OUTPUT or $GITHUB_ENV. Fails where the runner would.
absl::StatusOr<steps::Variables> ParseRecords(std::string_view text);

// Returns the outputs and masks of the workflow commands that a step printed. Fails on a command
// that the runner refuses.
absl::StatusOr<steps::StepResult> ParsePrintedCommands(std::string_view printed);

// Returns the last few lines of a step's log.
std::string EndOf(std::string_view printed);

// A step's result. The cache key is a hash of the inputs of the step and of all steps before it.
struct CachedStep {
  steps::StepResult step_result;
  bool read_payload_or_names = false;
};
using StepCache = absl::flat_hash_map<size_t, CachedStep>;

// One run of a job. Nothing is checked out or run until a step's result is missing from the cache.
class JobSession final : public steps::Session {
 public:
  static absl::StatusOr<std::unique_ptr<steps::Session>> Start(Site& site, StepCache& cache,
                                                               steps::EventInfo event_info,
                                                               std::unique_lock<std::mutex> lock);

  const steps::Setting& setting() const override { return setting_; }
  absl::StatusOr<const FileTree*> CheckOut(const steps::Checkout& checkout) override;
  absl::StatusOr<std::string> Download(const std::string& repository,
                                       const std::string& ref) override;
  steps::StepResult Run(const steps::Launch& launch) override;

 private:
  JobSession(Site& site, StepCache& cache, steps::EventInfo event_info,
             std::unique_lock<std::mutex> lock)
      : site_(site), cache_(cache), event_info_(std::move(event_info)), lock_(std::move(lock)) {}

  // Returns the event to simulate for a checkout. `repository` is empty for the workflow's own.
  steps::EventInfo EventInfoIn(const std::string& repository) const;
  absl::Status PrepareWorkspace(const Store& store);
  absl::Status RunDeferred();
  absl::StatusOr<CachedStep> Perform(const steps::Launch& launch);
  steps::Variables EnvironmentOf(const steps::Launch& launch) const;
  absl::Status Collect(std::string_view printed, steps::StepResult& step_result) const;

  Site& site_;
  StepCache& cache_;
  steps::EventInfo event_info_;
  std::unique_lock<std::mutex> lock_;
  steps::Setting setting_;
  size_t inputs_hash_ = 0;  // A hash of the inputs of the steps so far.
  std::vector<std::function<absl::Status()>> deferred_;
  std::set<std::string> downloaded_;
  bool has_history_ = false;
  bool lacks_files_ = false;
  std::vector<std::string> submodules_;
};

}  // namespace muster::sandbox

#endif  // MUSTER_LIB_SANDBOX_JOB_SESSION_H_

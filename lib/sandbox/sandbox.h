// The entry point of the sandbox, which runs the steps of one snapshot's jobs for --run-steps. Each
// job gets a private copy of the files.

#ifndef MUSTER_LIB_SANDBOX_SANDBOX_H_
#define MUSTER_LIB_SANDBOX_SANDBOX_H_

#include <memory>
#include <mutex>
#include <utility>

#include "absl/status/statusor.h"
#include "lib/base/status_macros.h"
#include "lib/base/wording.h"
#include "lib/host/snapshot.h"
#include "lib/sandbox/job_session.h"
#include "lib/sandbox/site.h"
#include "lib/steps/machine.h"

namespace muster::sandbox {

class Sandbox final : public steps::Machine {
 public:
  // Fails if this system cannot set up the sandbox.
  static absl::StatusOr<std::unique_ptr<steps::Machine>> Make(const Snapshot& snapshot,
                                                              Options options) {
    ASSIGN_OR_RETURN(std::unique_ptr<Site> site, Site::Make(snapshot, std::move(options)));
    return std::make_unique<Sandbox>(std::move(site));
  }

  explicit Sandbox(std::unique_ptr<Site> site) : site_(std::move(site)) {}

  absl::StatusOr<std::unique_ptr<steps::Session>> Start(
      const steps::EventInfo& event_info) override {
    return JobSession::Start(*site_, cache_, event_info, std::unique_lock(mutex_));
  }

 private:
  std::unique_ptr<Site> site_;
  StepCache cache_;
  std::mutex mutex_;
};

}  // namespace muster::sandbox

#endif  // MUSTER_LIB_SANDBOX_SANDBOX_H_

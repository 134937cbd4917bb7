// The entry point of the sandbox, which runs the steps of one snapshot's jobs for --run-steps.

#ifndef MUSTER_LIB_SANDBOX_SANDBOX_H_
#define MUSTER_LIB_SANDBOX_SANDBOX_H_

#include <memory>
#include <optional>
#include <string>
#include <utility>

#include "absl/status/statusor.h"
#include "lib/base/changes.h"
#include "lib/base/file_tree.h"
#include "lib/host/snapshot.h"
#include "lib/sandbox/job_session.h"
#include "lib/sandbox/origin.h"
#include "lib/steps/machine.h"

namespace muster::sandbox {

class Sandbox final : public steps::Machine {
 public:
  // Fails if this system cannot set up the sandbox.
  static absl::StatusOr<std::unique_ptr<steps::Machine>> Make(const Snapshot& snapshot,
                                                              steps::MachineOptions options);

  Sandbox(Snapshot snapshot, std::shared_ptr<SharedState> shared)
      : snapshot_(std::move(snapshot)), shared_(std::move(shared)) {}

  absl::StatusOr<std::unique_ptr<steps::Session>> Start(
      const steps::EventInfo& event_info) override {
    return JobSession::Start(*shared_, snapshot_, event_info.real_history ? &**history_ : nullptr,
                             event_info);
  }
  bool HasHistory(const Changes& changes) override;
  const FileTree* FindActions(const std::string& repository, const std::string& ref) override {
    return shared_->OpenRemote(repository, ref, /*for_action=*/true)
        .value_or(Snapshot())
        .files.get();
  }

 private:
  Snapshot snapshot_;
  std::shared_ptr<SharedState> shared_;
  std::optional<absl::StatusOr<History>> history_;
};

}  // namespace muster::sandbox

#endif  // MUSTER_LIB_SANDBOX_SANDBOX_H_

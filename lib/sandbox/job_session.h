// Runs the steps of one job in the sandbox, collects what they write, and caches the results.

#ifndef MUSTER_LIB_SANDBOX_JOB_SESSION_H_
#define MUSTER_LIB_SANDBOX_JOB_SESSION_H_

#include <cstddef>
#include <functional>
#include <map>
#include <memory>
#include <mutex>
#include <string>
#include <string_view>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "lib/base/file_tree.h"
#include "lib/host/snapshot.h"
#include "lib/sandbox/checkouts.h"
#include "lib/sandbox/confine.h"
#include "lib/sandbox/origin.h"
#include "lib/sandbox/site.h"
#include "lib/sandbox/step_observer.h"
#include "lib/sandbox/store.h"
#include "lib/steps/machine.h"

namespace muster::sandbox {

// A step's result. It holds wherever all that the step consulted is the same.
struct CachedStep {
  steps::StepResult step_result;
  Consulted consulted;
  size_t facts_hash = 0;
  steps::Variables trees;  // Their ids, by their folders.
};

// What the jobs of both sides of a diff share.
struct SharedState {
  // An action's repository may also be a plain folder, or be fetched. Any thread may call this.
  absl::StatusOr<Snapshot> OpenRemote(const std::string& repository, const std::string& ref,
                                      bool for_action);

  std::unique_ptr<Site> site;
  bool has_two_sides = false;

  std::mutex mutex;  // A session holds it for all of these.
  Store store{site->At("git/store"), site->At("borrower")};
  Checkouts checkouts{*site};
  std::map<size_t, absl::StatusOr<Origin>> origins;
  MachineFiles machine_files;
  // The key is a hash of a step's own inputs, and of the steps before it that wrote files.
  absl::flat_hash_map<size_t, std::vector<CachedStep>> results;

  std::mutex remotes_mutex;
  std::map<std::string, absl::StatusOr<Snapshot>> remotes;
};

// One run of a job. Nothing is checked out or run until a step's result is missing from the cache.
class JobSession final : public steps::Session {
 public:
  // `history` is null unless the event asks for the real one.
  static absl::StatusOr<std::unique_ptr<steps::Session>> Start(SharedState& shared,
                                                               const Snapshot& snapshot,
                                                               const History* history,
                                                               steps::EventInfo event_info);

  const steps::Setting& setting() const override { return setting_; }
  bool asked_git() const override { return asked_git_; }
  absl::StatusOr<const FileTree*> CheckOut(const steps::Checkout& checkout) override;
  absl::StatusOr<std::string> Download(const std::string& repository,
                                       const std::string& ref) override;
  steps::StepResult Run(const steps::Launch& launch) override;

 private:
  // A repository in one run.
  struct Source {
    const Store::Tree* tree = nullptr;
    const Origin* origin = nullptr;
    steps::EventInfo event_info;
  };

  explicit JobSession(SharedState& shared)
      : shared_(shared), site_(*shared.site), lock_(shared.mutex) {}

  // The messages of these errors start with a verb.
  absl::StatusOr<Source> Open(const absl::StatusOr<Snapshot>& snapshot, const History* history,
                              steps::EventInfo event_info);
  absl::StatusOr<Source> SourceOf(const std::string& repository, const std::string& ref,
                                  bool for_action);
  absl::Status PrepareWorkspace();
  absl::Status Place(const Source& source, const steps::Checkout& checkout,
                     const Checkouts::Order& order);
  absl::Status RunDeferred();
  absl::StatusOr<CachedStep> Perform(const steps::Launch& launch);
  absl::StatusOr<ExitStatus> Execute(const steps::Launch& launch,
                                     const steps::Variables& environment,
                                     StepObserver& observer) const;

  bool Holds(const CachedStep& cached, const steps::Variables& facts) const;
  steps::Variables EnvironmentOf(const steps::Launch& launch) const;
  absl::Status Collect(std::string_view printed, steps::StepResult& step_result) const;

  SharedState& shared_;
  const Site& site_;
  std::scoped_lock<std::mutex> lock_;
  Source own_;
  steps::Setting setting_;
  size_t inputs_hash_ = 0;   // A hash of the checkouts and of the steps that wrote files.
  size_t commits_hash_ = 0;  // A hash of all that git and gh can tell.
  steps::Variables trees_;
  std::vector<std::function<absl::Status()>> deferred_;
  JobFiles files_;
  bool asked_git_ = false;
};

}  // namespace muster::sandbox

#endif  // MUSTER_LIB_SANDBOX_JOB_SESSION_H_

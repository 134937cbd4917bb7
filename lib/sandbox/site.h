// The private folder in which one snapshot's jobs run, one at a time, and what they share in it.

#ifndef MUSTER_LIB_SANDBOX_SITE_H_
#define MUSTER_LIB_SANDBOX_SITE_H_

#include <cstddef>
#include <map>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "absl/time/time.h"
#include "lib/base/path.h"
#include "lib/host/snapshot.h"
#include "lib/sandbox/confine.h"
#include "lib/sandbox/file_access.h"
#include "lib/sandbox/guard.h"
#include "lib/sandbox/scratch.h"
#include "lib/sandbox/store.h"
#include "lib/sandbox/system_files.h"
#include "lib/steps/machine.h"

namespace muster::sandbox {

using Options = steps::MachineOptions;

class Site {
 public:
  // Fails unless a program can run with every restriction of the sandbox in place.
  static absl::StatusOr<std::unique_ptr<Site>> Make(Snapshot snapshot, Options options);

  // Returns the absolute path of a file in the site.
  std::string At(std::string_view name) const { return JoinPath(scratch_.root(), name); }

  const Options& options() const { return options_; }

  // An empty `repository` means the snapshot's. From here on, error messages start with a verb.
  absl::StatusOr<const Store*> StoreOf(const std::string& repository, const std::string& ref);
  absl::StatusOr<const Origin*> OriginOf(const Store& store, const steps::EventInfo& event_info);

  // These return the folders of a step's PATH, and the variables that the runner itself sets.
  std::vector<std::string> Path() const;
  steps::Variables Environment() const;

  absl::StatusOr<ExitStatus> RunStep(std::vector<std::string> arguments,
                                     const steps::Variables& environment, const std::string& folder,
                                     Observer& observer) const;

  // Puts a store's tree into a folder of the job. `variables` are those of kCheckoutScript.
  absl::Status CheckOut(const Store& store, const std::string& folder, steps::Variables variables);

  // Puts a commit's files, without a .git folder, into a new folder of the job.
  absl::Status Export(const Origin& origin, const std::string& folder) const;

  // Empties the workspace.
  absl::Status Tidy();

 private:
  Site(Snapshot snapshot, Options options, Scratch scratch);

  absl::Status RunOwn(std::string_view script, std::span<const std::string> arguments,
                      steps::Variables variables) const;

  Snapshot snapshot_;
  Options options_;
  Scratch scratch_;
  SystemFiles system_;
  FileAccess file_access_;
  std::map<std::string, absl::StatusOr<Store>> stores_;
  std::map<size_t, absl::StatusOr<Origin>> origins_;
  std::vector<std::string> to_keep_;  // The arguments of kTidyScript.
};

// Returns a hash that is equal for events that no step can tell apart.
size_t Fingerprint(const steps::EventInfo& it);

}  // namespace muster::sandbox

#endif  // MUSTER_LIB_SANDBOX_SITE_H_

// The private folder in which jobs run, one at a time, and what they may use of this machine.

#ifndef MUSTER_LIB_SANDBOX_SITE_H_
#define MUSTER_LIB_SANDBOX_SITE_H_

#include <memory>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "lib/base/path.h"
#include "lib/host/process.h"
#include "lib/sandbox/confine.h"
#include "lib/sandbox/file_access.h"
#include "lib/sandbox/guard.h"
#include "lib/sandbox/scratch.h"
#include "lib/sandbox/spawn.h"
#include "lib/sandbox/system_files.h"
#include "lib/steps/machine.h"

namespace muster::sandbox {

class Site {
 public:
  // Fails unless a program can run with every restriction of the sandbox in place.
  static absl::StatusOr<std::unique_ptr<Site>> Make(const std::string& repository,
                                                    steps::MachineOptions options);

  // Returns the absolute path of a file in the site.
  std::string At(std::string_view name) const { return JoinPath(scratch_.root(), name); }

  const steps::MachineOptions& options() const { return options_; }
  const FileAccess& step_access() const { return step_access_; }

  // Whether steps can read nothing in this folder.
  bool Hides(const std::string& folder) const;

  // Returns the variables that every program gets.
  steps::Variables Environment() const;

  absl::StatusOr<ExitStatus> RunStep(std::vector<std::string> arguments,
                                     const steps::Variables& environment, const std::string& folder,
                                     Watch watch, Observer& observer) const;

  // Runs a script of our own. It may also change the trees that are kept between jobs.
  absl::Status RunOwn(std::string_view script, steps::Variables variables) const;

 private:
  Site(steps::MachineOptions options, Scratch scratch)
      : options_(std::move(options)), scratch_(std::move(scratch)) {}

  absl::Status SetUp(const std::string& repository);

  steps::MachineOptions options_;
  Scratch scratch_;
  SystemFiles system_;
  FileAccess step_access_;
  FileAccess own_access_;
};

}  // namespace muster::sandbox

#endif  // MUSTER_LIB_SANDBOX_SITE_H_

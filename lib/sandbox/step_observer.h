// Watches what a step consults. Its result is unreliable unless all of that is as on a real runner.

#ifndef MUSTER_LIB_SANDBOX_STEP_OBSERVER_H_
#define MUSTER_LIB_SANDBOX_STEP_OBSERVER_H_

#include <optional>
#include <set>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/container/flat_hash_set.h"
#include "lib/sandbox/checkouts.h"
#include "lib/sandbox/guard.h"
#include "lib/sandbox/site.h"
#include "lib/steps/machine.h"

namespace muster::sandbox {

// What the result of a step follows from, beside its script and its own variables.
struct Consulted {
  // The starts of the names of GITHUB_ variables that it may have read, and kPayload and kGit.
  std::set<std::string> facts;
  absl::flat_hash_set<std::string> paths;
  absl::flat_hash_set<std::string> listed;  // The folders whose entries it read.
  bool may_lack_paths = false;              // It may have looked at others too.
  bool wrote = false;                       // It may have changed what later steps find.
};
inline constexpr const char* kPayload = "the payload";
inline constexpr const char* kGit = "the commits";

// What one run of a job has checked out.
struct JobFiles {
  std::vector<std::string> submodules;  // Those that should have been checked out.
  bool has_history = false;             // A checkout holds more than one commit.
  bool history_is_real = false;
  bool lacks_files = false;  // Some files are placeholders of another size.
};

// The GITHUB_ names in the machine's files, by their paths. There are none for a file that is
// refused.
using MachineFiles = absl::flat_hash_map<std::string, std::optional<std::set<std::string>>>;

class StepObserver final : public Observer {
 public:
  struct Surroundings {
    const Site& site;
    Checkouts& checkouts;
    MachineFiles& machine_files;
    const steps::EventInfo& event_info;
    JobFiles& job;
  };

  StepObserver(Surroundings surroundings, const steps::Launch& launch,
               const steps::Variables& environment);

  // Returns why a script is unreliable, or "". Naming a variable counts as reading it.
  std::string InScript(std::string_view text);

  std::string Starts(const Process& caller, const Process& process) override;
  std::string Fails(const Process& process, int exit_code) override;
  std::string Uses(const Process& process, Use use, const std::string& path,
                   const std::string& whole) override;

  Consulted consulted;
  std::string lacked_variable;

 private:
  std::string InWordsSoFar();
  std::string AsksGit(std::span<const std::string> arguments);
  std::string OnMachine(Use use, const std::string& path);
  std::string Writes(Use use, const std::string& path);
  std::string Misses(Use use, const std::string& path) const;
  std::string Reads(const Process& process, const PinnedFile& file);
  bool IsRunBy(const Process& process, const std::string& path) const;

  Surroundings in_;
  const steps::Launch& launch_;
  std::string root_ = in_.site.At("");
  std::vector<std::string> path_;
  absl::flat_hash_set<std::string> words_;
  absl::flat_hash_set<std::string> named_paths_;  // The absolute ones in its scripts.
  std::set<std::string> members_;                 // Such as "pull_request.body".
  absl::flat_hash_set<std::string>
      started_;  // The names of scripts and modules that were asked for.
  absl::flat_hash_set<std::string> scripts_;
  bool ran_gh_ = false;
};

}  // namespace muster::sandbox

#endif  // MUSTER_LIB_SANDBOX_STEP_OBSERVER_H_

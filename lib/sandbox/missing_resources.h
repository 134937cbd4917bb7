// Detects that a step needs something that a real runner has and the sandbox does not, such as a
// program, a file or git history. The step's result is then unreliable.

#ifndef MUSTER_LIB_SANDBOX_MISSING_RESOURCES_H_
#define MUSTER_LIB_SANDBOX_MISSING_RESOURCES_H_

#include <set>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/container/flat_hash_set.h"
#include "lib/sandbox/guard.h"
#include "lib/steps/machine.h"

namespace muster::sandbox {

class MissingResources final : public Observer {
 public:
  struct Places {
    std::string job;      // The folder that the step owns.
    std::string missing;  // An empty folder at the end of PATH, which only failed searches reach.
    std::string payload;
    std::vector<std::string> path;
    std::vector<std::string> submodules;  // Those that should have been checked out.
    bool has_history = false;             // A checkout holds more than one commit.
    bool lacks_files = false;             // Some files are placeholders of another size.
  };

  MissingResources(const steps::Launch& launch, const steps::EventInfo& event_info, Places places)
      : launch_(launch), event_info_(event_info), places_(std::move(places)) {}

  // Returns why a script is unreliable, or "". Naming a variable counts as reading it.
  std::string InScript(std::string_view text);

  // Whether the step read the payload, or a variable that names its workflow or job.
  bool ReadPayloadOrNames() const;

  bool has_history() const { return places_.has_history; }

  std::string Starts(const std::string& caller, std::span<const std::string> arguments) override;
  std::string Fails(const std::string& program, int exit_code) override;
  std::string Reads(const PinnedFile& file) override;
  std::string Misses(const std::string& path, bool to_run_it) override;

 private:
  std::string InWordsSoFar() const;

  const steps::Launch& launch_;
  const steps::EventInfo& event_info_;
  Places places_;
  absl::flat_hash_set<std::string> words_;
  std::set<std::string> members_;  // Such as "pull_request.body".
  absl::flat_hash_set<std::string> scripts_;
  bool read_payload_ = false;
};

}  // namespace muster::sandbox

#endif  // MUSTER_LIB_SANDBOX_MISSING_RESOURCES_H_

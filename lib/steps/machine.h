// The interface through which evaluation runs steps. lib/sandbox implements it.

#ifndef MUSTER_LIB_STEPS_MACHINE_H_
#define MUSTER_LIB_STEPS_MACHINE_H_

#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/time/time.h"
#include "lib/base/changes.h"
#include "lib/base/file_tree.h"
#include "lib/expr/source.h"
#include "lib/expr/value.h"

namespace muster::steps {

using Variables = std::map<std::string, std::string>;

// The event that a job runs for. What is not known is empty.
struct EventInfo {
  std::string event;
  std::string repository;
  std::string ref;
  std::string base_branch;  // The pull request's base, or else the default branch.
  std::string head_branch;
  std::string number;  // The pull request's. It is made up unless the user gave it.
  const Changes* changes = nullptr;

  // Each job is run twice, and every made-up value differs in the second run.
  bool second_time = false;
  bool real_history = false;  // The commits are those of the clone. See Machine::HasHistory.
};

// The paths and commit ids of one run of a job.
struct Setting {
  std::string root;  // Every path in the sandbox starts with this.
  std::string workspace;
  std::string temp;
  std::string system_temp;  // What stands in for /tmp.
  std::string sha;

  // These are empty unless the changed files are known.
  std::string base_sha;
  std::string head_sha;
};

// What actions/checkout is asked for.
struct Checkout {
  std::string repository;  // Empty for the workflow's own repository.
  std::string ref;         // Set only for another repository.
  bool at_head = false;    // At a pull request's head, and not at its merge.
  bool on_head_branch = false;
  std::string folder;  // Within the workspace.
  int depth = 1;
  bool tags = false;
  bool submodules = false;
  std::string sparse;  // Its patterns, if it leaves files out.
  bool cone = true;
};

struct Launch {
  std::string label;  // For a line of progress.
  std::string shell;  // A command line, with {0} for the script's file.
  std::string script;
  std::string folder;  // Relative to the workspace.
  Variables variables;
  std::vector<std::string> unknown_variables;
  std::vector<std::string> path;  // What earlier steps put in front of PATH, in their order.

  bool on_usual_runner = false;  // It is hosted by GitHub, on x86-64, and in no container.

  std::string payload;                    // The known part of the event, as JSON.
  std::vector<std::string> unknown_keys;  // Keys that the real payload may have too.
  std::set<std::string> known_members;    // Each key with its parent, as in "base.ref".
};

// What a step leaves for the steps after it.
struct StepResult {
  Variables outputs;
  Variables env;
  std::vector<std::string> path;   // What it put in front of PATH.
  std::vector<std::string> masks;  // What it gave to `add-mask`.
  std::optional<expr::UnreliableRun>
      unreliable_run;           // If set, ignore the above. `why` starts with a verb.
  std::string lacked_variable;  // The unknown variable that made it unreliable, if one did.
};

// One run of a job, in a workspace that starts empty.
class Session {
 public:
  virtual ~Session() = default;

  virtual const Setting& setting() const = 0;

  // Returns the files that the folder then holds. An error's message starts with a verb.
  virtual absl::StatusOr<const FileTree*> CheckOut(const Checkout& checkout) = 0;

  // Whether a step so far has run git or gh.
  virtual bool asked_git() const = 0;

  // Copies the files of a repository to a folder outside the workspace, as the runner does for an
  // action, and returns that folder. The repository is empty for the workflow's own commit.
  virtual absl::StatusOr<std::string> Download(const std::string& repository,
                                               const std::string& ref) = 0;

  virtual StepResult Run(const Launch& launch) = 0;
};

class Machine {
 public:
  virtual ~Machine() = default;

  // Waits for any other session to end, and starts one. An error's message starts with a verb.
  virtual absl::StatusOr<std::unique_ptr<Session>> Start(const EventInfo& event_info) = 0;

  // Whether it has the real commits that make these changes.
  virtual bool HasHistory(const Changes& changes) = 0;

  // Returns the files of another repository's action, or null if they are not available.
  virtual const FileTree* FindActions(const std::string& repository, const std::string& ref) = 0;
};

// How a machine is set up.
struct MachineOptions {
  absl::Duration step_timeout = absl::Seconds(30);
  std::string user_path;
  std::optional<std::string> changed_since;

  // A machine for the other side of a diff, whose copies and results this one may use.
  Machine* earlier = nullptr;

  // Clones that a step may check out, by OWNER/NAME. Only the user may name one.
  std::vector<std::pair<std::string, std::string>> remotes;

  // If set, this fetches the repository of an action that is not among them. It may return null.
  std::function<std::shared_ptr<const FileTree>(const std::string& repository,
                                                const std::string& ref)>
      fetch;

  // This is called with the label of each step that starts, on any thread.
  std::function<void(std::string_view)> progress;
};

// Adds GitHub's default variables and the event's payload to a launch.
void DescribeEvent(const expr::Value& github, Launch& launch);

// Returns the `github` context with the made-up values in place of unknown ones.
expr::Value WithSetting(const expr::Value& github, const Setting& setting,
                        const std::string& number);

// The number of a pull request in the second run. It is larger than the first, 1, and leaves other
// remainders.
inline constexpr std::string_view kSecondNumber = "98760";

// Returns a context for the second run, with other values in place of those that a scenario makes
// up.
expr::Value Varied(const expr::Value& context);

}  // namespace muster::steps

#endif  // MUSTER_LIB_STEPS_MACHINE_H_

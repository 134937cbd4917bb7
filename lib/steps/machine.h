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
  std::optional<std::vector<std::string>> changed_files;
  bool has_plain_commits = false;  // It is the ordinary pull request.

  // Each job is run twice, and every made-up value differs in the second run.
  bool second_time = false;
};

// The made-up paths, commit ids and pull request number of one run of a job.
struct Setting {
  std::string root;  // Every path in the sandbox starts with this.
  std::string workspace;
  std::string temp;
  std::string system_temp;  // What stands in for /tmp.
  std::string sha;

  // These are empty unless the changed files are known.
  std::string base_sha;
  std::string head_sha;
  std::string number;
};

// What actions/checkout is asked for.
struct Checkout {
  std::string repository;  // Empty for the workflow's own repository.
  std::string ref;         // Set only for another repository.
  bool at_head = false;    // At a pull request's head, and not at its merge.
  bool on_head_branch = false;
  std::string folder;  // Within the workspace.
  int depth = 1;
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

  // Steps seldom read these, so runs that differ in them alone can be shared.
  Variables place_variables;              // Those that name the workflow and the job.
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
      unreliable_run;  // If set, ignore the rest. `why` starts with a verb.
};

// One run of a job, in a workspace that starts empty.
class Session {
 public:
  virtual ~Session() = default;

  virtual const Setting& setting() const = 0;

  // Returns the files that the folder then holds. An error's message starts with a verb.
  virtual absl::StatusOr<const FileTree*> CheckOut(const Checkout& checkout) = 0;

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
};

// How a machine is set up.
struct MachineOptions {
  absl::Duration step_timeout = absl::Seconds(30);
  std::string user_path;
  std::string folder_name = "repository";  // The name of the workspace's folder.

  // Clones that a step may check out, by OWNER/NAME. Only the user may name one.
  std::vector<std::pair<std::string, std::string>> remotes;

  // This is called with the label of each step that starts, on any thread.
  std::function<void(std::string_view)> progress;
};

// Adds GitHub's default variables and the event's payload to a launch.
void DescribeEvent(const expr::Value& github, Launch& launch);

// Returns the `github` context with the made-up values in place of unknown ones.
expr::Value WithSetting(const expr::Value& github, const Setting& setting);

}  // namespace muster::steps

#endif  // MUSTER_LIB_STEPS_MACHINE_H_

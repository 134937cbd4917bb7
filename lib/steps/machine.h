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

// What evaluation needs in order to run steps. lib/sandbox gives it.

using Variables = std::map<std::string, std::string>;

// The event that a job runs for. What is not known is empty.
struct EventInfo {
  std::string event;
  std::string repository;
  std::string ref;
  std::string base_branch;  // Of a pull request, and else the default branch.
  std::string head_branch;
  std::optional<std::vector<std::string>> changed_files;
  bool has_plain_commits = false;  // It is the ordinary pull request.

  // A job is run twice. All that is made up for it differs the second time.
  bool second_time = false;
};

// What is made up for one run of a job.
struct Setting {
  std::string root;  // Every path of the machine's own starts so.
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
  std::string repository;  // Empty for the one at hand.
  std::string ref;         // Only for another one.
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
  std::string folder;  // From the workspace.
  Variables variables;
  std::vector<std::string> unknown_variables;
  std::vector<std::string> path;  // What earlier steps put in front of PATH, in their order.

  // Steps seldom read these, so runs that differ in them alone can be shared.
  Variables place_variables;              // Those that name the workflow and the job.
  std::string payload;                    // The known part of the event, as JSON.
  std::vector<std::string> unknown_keys;  // Those that the real one would have too.
  std::set<std::string> known_members;    // Each key after the one that it is in, as in "base.ref".
};

// What a step leaves for the steps after it.
struct StepResult {
  Variables outputs;
  Variables env;
  std::vector<std::string> path;   // What it put in front of PATH.
  std::vector<std::string> masks;  // What it gave to `add-mask`.
  std::optional<expr::UnreliableRun>
      doubt;  // Its `why` starts with a verb. Nothing else then counts.
};

// One run of a job, in a workspace that starts empty.
class Session {
 public:
  virtual ~Session() = default;

  virtual const Setting& setting() const = 0;

  // The files that the folder then holds. An error's message starts with a verb.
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

  // It waits until no other session is left. An error's message starts with a verb.
  virtual absl::StatusOr<std::unique_ptr<Session>> Start(const EventInfo& event_info) = 0;
};

// How a machine is set up.
struct MachineOptions {
  absl::Duration step_timeout = absl::Seconds(30);
  std::string user_path;
  std::string folder_name = "repository";  // Of the workspace.

  // Clones that a step may check out, by OWNER/NAME. Only the user may name one.
  std::vector<std::pair<std::string, std::string>> remotes;

  // Is told of each step that starts, on any thread.
  std::function<void(std::string_view)> progress;
};

// How a runner tells a step of its event.

// Adds GitHub's default variables, and the payload.
void DescribeEvent(const expr::Value& github, Launch& launch);

// The context with what the machine made up in place of what is not known.
expr::Value WithSetting(const expr::Value& github, const Setting& setting);

}  // namespace muster::steps

#endif  // MUSTER_LIB_STEPS_MACHINE_H_

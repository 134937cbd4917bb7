// What the steps of a job can see: the repository's files, the job itself and its contexts.

#ifndef MUSTER_LIB_STEPS_WORKSPACE_H_
#define MUSTER_LIB_STEPS_WORKSPACE_H_

#include <optional>
#include <string>
#include <string_view>
#include <utility>

#include "absl/container/flat_hash_map.h"
#include "absl/container/node_hash_map.h"
#include "lib/base/changes.h"
#include "lib/base/file_tree.h"
#include "lib/base/source.h"
#include "lib/expr/evaluate.h"
#include "lib/expr/value.h"
#include "lib/steps/facts.h"
#include "lib/steps/referenced_files.h"
#include "lib/workflow/read_steps.h"
#include "lib/workflow/template.h"
#include "lib/workflow/workflow.h"

namespace muster::steps {

// Reads and caches files, local actions and facts about steps. It is not thread-safe.
class Workspace {
 public:
  // With `traces`, an unknown output is followed to the files that it depends on. `sources` keeps
  // what is read.
  Workspace(const FileTree& files, SourceStore& sources, bool traces)
      : files_(files), sources_(sources), traces_(traces) {}

  // Returns the files of the repository that is being analysed.
  const FileTree& files() const { return files_; }
  bool traces() const { return traces_; }

  // Returns null if the file is missing or is not text.
  const SourceFile* Text(const FileTree& files, const std::string& path);

  // Returns the action in a folder, or null if there is none that can be read.
  const workflow::LocalAction* Action(const FileTree& files, const std::string& folder);

  // Analyses the step without a scope, so its expressions stay unknown.
  const StepFacts& FactsOf(const workflow::Step& step);

  const ReferencedFiles& FilesReferencedBy(const workflow::Step& step,
                                           const std::string& working_directory,
                                           const workflow::Workflow& workflow);

 private:
  using Place = std::pair<const FileTree*, std::string>;

  const FileTree& files_;
  SourceStore& sources_;
  bool traces_;
  absl::flat_hash_map<Place, const SourceFile*> texts_;
  absl::node_hash_map<Place, std::optional<workflow::LocalAction>> actions_;
  absl::node_hash_map<std::pair<const workflow::Step*, std::string>, ReferencedFiles>
      referenced_files_;
  absl::node_hash_map<const workflow::Step*, StepFacts> facts_;
};

// A job as its steps see it.
struct RunningJob {
  enum class System { kUnknown, kUnix, kWindows };

  // Returns a step's `shell` or `working-directory`, or else the nearest default, or null. Defaults
  // do not apply to the steps of a composite action.
  const workflow::Template* Option(
      const workflow::Step& step,
      std::optional<workflow::Template> workflow::RunOptions::* which) const {
    for (const workflow::RunOptions* options : {&step.options, &job.defaults, &workflow.defaults}) {
      if (options->*which) return &*(options->*which);
      if (step.in_action) break;
    }
    return nullptr;
  }

  // Returns the files that `$/` refers to, or null if they may not be read.
  const FileTree* OwnRepository() const {
    return workflow.remote ? workflow.home.files.get() : &workspace.files();
  }

  const workflow::Workflow& workflow;
  const workflow::JobSpec& job;
  Workspace& workspace;
  const Changes* changed_files = nullptr;  // Null if they are not known.
  bool may_be_on_windows = false;
  bool may_fail = false;             // Otherwise its steps are taken to succeed.
  System system = System::kUnknown;  // Known only if the runner's labels tell.
  std::string_view architecture;     // As in RUNNER_ARCH. Empty if the labels do not tell.
  bool is_hosted = false;            // Its runner is one of GitHub's own.
};

// Reads a context value such as "github.ref", so that the scope's listener sees the read.
expr::Value ReadContext(const std::string& path, const expr::Scope& scope);

}  // namespace muster::steps

#endif  // MUSTER_LIB_STEPS_WORKSPACE_H_

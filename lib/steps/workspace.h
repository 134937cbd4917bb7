#ifndef MUSTER_LIB_STEPS_WORKSPACE_H_
#define MUSTER_LIB_STEPS_WORKSPACE_H_

#include <optional>
#include <string>
#include <utility>

#include "absl/container/flat_hash_map.h"
#include "absl/container/node_hash_map.h"
#include "lib/base/file_tree.h"
#include "lib/base/source.h"
#include "lib/steps/facts.h"
#include "lib/steps/footprint.h"
#include "lib/workflow/local_action.h"
#include "lib/workflow/workflow.h"

namespace muster::steps {

// The files of repositories, as steps find them. It remembers what it has read, for one thread.
class Workspace {
 public:
  // With `traces`, an unknown output is followed to the files that it rests on. `sources` keeps
  // what is read.
  Workspace(const FileTree& files, SourceStore& sources, bool traces)
      : files_(files), sources_(sources), traces_(traces) {}

  // Those of the repository at hand.
  const FileTree& files() const { return files_; }
  bool traces() const { return traces_; }

  // Null if it is missing, or is no text.
  const SourceFile* Text(const FileTree& files, const std::string& path);

  // The action in a folder. Null if there is none that can be read.
  const workflow::LocalAction* Action(const FileTree& files, const std::string& folder);

  // Without a scope.
  const StepFacts& FactsOf(const workflow::Step& step);

  const Footprint& FootprintOf(const workflow::Step& step, const std::string& working_directory,
                               const workflow::Workflow& workflow);

 private:
  using Place = std::pair<const FileTree*, std::string>;

  const FileTree& files_;
  SourceStore& sources_;
  bool traces_;
  absl::flat_hash_map<Place, const SourceFile*> texts_;
  absl::node_hash_map<Place, std::optional<workflow::LocalAction>> actions_;
  absl::node_hash_map<std::pair<const workflow::Step*, std::string>, Footprint> footprints_;
  absl::node_hash_map<const workflow::Step*, StepFacts> facts_;
};

}  // namespace muster::steps

#endif  // MUSTER_LIB_STEPS_WORKSPACE_H_

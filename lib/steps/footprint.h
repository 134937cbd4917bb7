#ifndef MUSTER_LIB_STEPS_FOOTPRINT_H_
#define MUSTER_LIB_STEPS_FOOTPRINT_H_

#include <set>
#include <string>

#include "lib/base/file_tree.h"
#include "lib/expr/source.h"
#include "lib/workflow/workflow.h"

namespace muster::steps {

// What a step touches, as far as its text tells.
struct Footprint {
  std::string text;         // Its own, and that of the scripts that it names.
  expr::Ingredients files;  // The repository's files that this text names.
  // Words that look like files, but that the repository lacks. An earlier step may write them.
  std::set<std::string> made_files;
};

// `home` is where `$/` leads, for a workflow of another repository.
Footprint TraceStep(const workflow::Step& step, const std::string& working_directory,
                    const FileTree& files, const workflow::Workflow::Home* home = nullptr);

}  // namespace muster::steps

#endif  // MUSTER_LIB_STEPS_FOOTPRINT_H_

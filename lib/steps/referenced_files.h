#ifndef MUSTER_LIB_STEPS_REFERENCED_FILES_H_
#define MUSTER_LIB_STEPS_REFERENCED_FILES_H_

#include <set>
#include <string>

#include "lib/base/file_tree.h"
#include "lib/expr/source.h"
#include "lib/workflow/workflow.h"

namespace muster::steps {

// What a step touches, as far as its text tells.
struct ReferencedFiles {
  std::string text;          // Its own, and that of the scripts that it names.
  expr::InputDigests files;  // The repository's files that this text names.
  // Words that look like files, but that the repository lacks. An earlier step may write them.
  std::set<std::string> made_files;
};

// `home` is where `$/` leads, for a workflow of another repository.
ReferencedFiles TraceStep(const workflow::Step& step, const std::string& working_directory,
                          const FileTree& files, const workflow::Workflow::Home* home = nullptr);

}  // namespace muster::steps

#endif  // MUSTER_LIB_STEPS_REFERENCED_FILES_H_

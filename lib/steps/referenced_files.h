// Finds the files that a step refers to, by searching its text and the scripts that it names.

#ifndef MUSTER_LIB_STEPS_REFERENCED_FILES_H_
#define MUSTER_LIB_STEPS_REFERENCED_FILES_H_

#include <set>
#include <string>

#include "lib/base/file_tree.h"
#include "lib/expr/source.h"
#include "lib/workflow/workflow.h"

namespace muster::steps {

struct ReferencedFiles {
  std::string text;          // The text of the step and of the scripts that it names.
  expr::InputDigests files;  // The repository's files that this text names.
  // Words that look like files, but that the repository lacks. An earlier step may write them.
  std::set<std::string> made_files;
};

// `home` is the repository that `$/` means, if the workflow is from another repository.
ReferencedFiles TraceStep(const workflow::Step& step, const std::string& working_directory,
                          const FileTree& files, const workflow::Workflow::Home* home = nullptr);

}  // namespace muster::steps

#endif  // MUSTER_LIB_STEPS_REFERENCED_FILES_H_

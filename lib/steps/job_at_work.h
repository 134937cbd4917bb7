#ifndef MUSTER_LIB_STEPS_JOB_AT_WORK_H_
#define MUSTER_LIB_STEPS_JOB_AT_WORK_H_

#include <optional>
#include <string>

#include "lib/base/changes.h"
#include "lib/base/file_tree.h"
#include "lib/expr/evaluate.h"
#include "lib/expr/value.h"
#include "lib/steps/workspace.h"
#include "lib/workflow/template.h"
#include "lib/workflow/workflow.h"

namespace muster::steps {

// A job as its steps see it.
struct JobAtWork {
  enum class System { kUnknown, kUnix, kWindows };

  // A step's `shell` or `working-directory`, or else the nearest default, of which a composite
  // action takes none. Null if there is none.
  const workflow::Template* Option(
      const workflow::Step& step,
      std::optional<workflow::Template> workflow::RunOptions::* which) const {
    for (const workflow::RunOptions* options : {&step.options, &job.defaults, &workflow.defaults}) {
      if (options->*which) return &*(options->*which);
      if (step.in_action) break;
    }
    return nullptr;
  }

  // The files that `$/` leads into. Null if they may not be read.
  const FileTree* OwnRepository() const {
    return workflow.remote ? workflow.home.files.get() : &workspace.files();
  }

  const workflow::Workflow& workflow;
  const workflow::JobSpec& job;
  Workspace& workspace;
  const Changes* changed_files = nullptr;  // Null if they are not known.
  bool may_be_on_windows = false;
  bool may_fail = false;             // Otherwise its steps are taken to succeed.
  System system = System::kUnknown;  // Where the runner's labels tell.
  bool may_be_on_arm = false;
};

// A context such as "github.ref", read so that the scope's witness sees it.
expr::Value ReadContext(const std::string& path, const expr::Scope& scope);

}  // namespace muster::steps

#endif  // MUSTER_LIB_STEPS_JOB_AT_WORK_H_

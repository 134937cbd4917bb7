// Tries an edit in memory, before anything is written. `validate --fix` and `edit` share it.

#ifndef MUSTER_LIB_API_TRIAL_EDIT_H_
#define MUSTER_LIB_API_TRIAL_EDIT_H_

#include <memory>
#include <span>
#include <string>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "lib/api/diff_tool.h"
#include "lib/api/project_inputs.h"
#include "lib/api/validate_tool.h"
#include "lib/base/patch.h"
#include "lib/base/source.h"
#include "lib/base/text_edit.h"
#include "lib/checks/findings.h"
#include "lib/edit/request.h"
#include "lib/edit/target.h"
#include "lib/host/snapshot.h"
#include "lib/planner/project.h"
#include "lib/workflow/library.h"

namespace muster::api {

struct TrialOptions {
  ValidateOptions validate;
  StepOptions steps;
};

struct TriedEdit {
  std::vector<FileChange> changes;
  Location location;  // Where it starts.
  std::shared_ptr<const DiffResult> effect;
};

class Trial {
 public:
  // Edits are to the files of `project`, which was loaded from the snapshot.
  Trial(Snapshot snapshot, const planner::Project& project, TrialOptions options);

  // Fails with FailedPrecondition if an edit is to a file that is not the repository's own.
  absl::StatusOr<std::vector<FileChange>> ChangesOf(const TextEdits& edits) const;

  Snapshot With(std::span<const FileChange> changes) const;

  // Compares the jobs in every scenario, but leaves out the workflows that the changes cannot
  // reach. It fails with FailedPrecondition.
  absl::StatusOr<std::unique_ptr<DiffResult>> Compare(std::span<const FileChange> changes) const;

  // Returns every finding that is not silenced.
  absl::StatusOr<std::unique_ptr<ValidateResult>> Validate(
      std::span<const FileChange> changes) const;

  // Returns the smallest edit that does what is asked and nothing else, or else FailedPrecondition.
  // With `validates`, it must raise no new error or warning either.
  absl::StatusOr<TriedEdit> FirstExact(const edit::Target& target, const edit::Request& request,
                                       bool validates) const;

 private:
  absl::StatusOr<TriedEdit> Try(const TextEdits& edits, const edit::Target& target,
                                const edit::Request& request, bool validates) const;

  Snapshot snapshot_;
  const planner::Project& project_;
  TrialOptions options_;
};

// Returns the workflows that are among these files or call them. It returns none, which stands for
// all, if a file is no workflow.
std::vector<std::string> WorkflowsThatUse(std::span<const std::string> paths,
                                          const workflow::Library& library);

// Fails as the functions of edit/verdict.h do, if `after` has an error or a warning that is new.
absl::Status CheckNothingNew(const checks::Findings& before, const checks::Findings& after);

}  // namespace muster::api

#endif  // MUSTER_LIB_API_TRIAL_EDIT_H_

#ifndef MUSTER_LIB_STEPS_KNOWN_ACTION_H_
#define MUSTER_LIB_STEPS_KNOWN_ACTION_H_

#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/functional/function_ref.h"
#include "lib/base/changes.h"
#include "lib/base/source.h"
#include "lib/expr/value.h"
#include "lib/plan/reason.h"

namespace muster::steps {

// A step that uses an action, with all that the action can see.
struct ActionCall {
  std::string_view uses;  // As written: OWNER/NAME@REF.
  Location location;      // Of `uses`. A comment on its line may name the version of a commit.
  // Its `with`, each value a string or an unknown, and with the place where it is written.
  const expr::Object& inputs;
  const expr::Value& github;  // The context.
  // The files that the pull request or the push changes. Null if they are not known.
  const Changes* changed_files;
  // A file of the workspace. Null if it is missing, or if what the workspace holds is not known.
  absl::FunctionRef<const SourceFile*(const std::string& path)> read;

  // The workflow cannot have run on these commits before.
  bool is_first_run = false;
};

struct ActionResult {
  // Strings or unknowns. One that is left out is unset, unless `outputs.rest` stands for it.
  expr::Object outputs;
  // For --why: what decided an output, by its name.
  std::vector<std::pair<std::string, plan::Reason>> reasons;
};

// The changed files as an array of their paths, or as an unknown if `changes` is null.
expr::Value ChangedFiles(const Changes* changes);

// Nothing for an action, a version or a use of it that is not modelled.
std::optional<ActionResult> RunKnownAction(const ActionCall& call);

}  // namespace muster::steps

#endif  // MUSTER_LIB_STEPS_KNOWN_ACTION_H_

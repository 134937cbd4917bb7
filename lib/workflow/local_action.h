#ifndef MUSTER_LIB_WORKFLOW_LOCAL_ACTION_H_
#define MUSTER_LIB_WORKFLOW_LOCAL_ACTION_H_

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "lib/base/source.h"
#include "lib/workflow/workflow.h"

namespace muster::workflow {

// An action in the repository itself.
struct LocalAction {
  std::vector<Binding> defaults;  // Of its inputs.
  std::vector<Binding> outputs;
  std::optional<std::vector<Step>> steps;  // If it is composite.
  bool names_its_path = false;             // As github.action_path or $GITHUB_ACTION_PATH.
};

// Whether a step's `uses` is $/PATH: an action of the workflow's own repository and commit, which
// needs no checkout.
inline bool IsSelfReference(std::string_view uses) { return uses.starts_with("$/"); }

// The PATH of such a `uses`, or of ./PATH in the workspace. Nothing for any other.
std::optional<std::string> LocalActionFolder(std::string_view uses);

// Nothing if GitHub would refuse it.
std::optional<LocalAction> ReadLocalAction(const SourceFile& file);

}  // namespace muster::workflow

#endif  // MUSTER_LIB_WORKFLOW_LOCAL_ACTION_H_

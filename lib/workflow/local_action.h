#ifndef MUSTER_LIB_WORKFLOW_LOCAL_ACTION_H_
#define MUSTER_LIB_WORKFLOW_LOCAL_ACTION_H_

#include <optional>
#include <vector>

#include "lib/base/source.h"
#include "lib/workflow/workflow.h"

namespace muster::workflow {

// An action in the repository itself.
struct LocalAction {
  std::vector<Binding> defaults;  // Of its inputs.
  std::vector<Binding> outputs;
  std::optional<std::vector<Step>> steps;  // If it is composite.
};

// Nothing if GitHub would refuse it.
std::optional<LocalAction> ReadLocalAction(const SourceFile& file);

}  // namespace muster::workflow

#endif  // MUSTER_LIB_WORKFLOW_LOCAL_ACTION_H_

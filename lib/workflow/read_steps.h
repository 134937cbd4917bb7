// Reads the steps of a job, and the `action.yml` of a local action.

#ifndef MUSTER_LIB_WORKFLOW_READ_STEPS_H_
#define MUSTER_LIB_WORKFLOW_READ_STEPS_H_

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "lib/base/source.h"
#include "lib/workflow/field_reader.h"
#include "lib/workflow/template.h"
#include "lib/workflow/workflow.h"
#include "lib/yaml/document.h"

namespace muster::workflow {

std::vector<Step> ReadSteps(const yaml::Node* list, FieldReader& reader);

// Reads the `shell` and `working-directory` of a `defaults`.
RunOptions ReadDefaults(const yaml::Node* defaults, FieldReader& reader);

// Whether a condition calls success(), always() or the like.
bool ChecksStatus(const std::optional<Template>& condition);

// An action in the repository itself.
struct LocalAction {
  std::vector<Binding> defaults;  // The default values of its inputs.
  std::vector<Binding> outputs;
  std::optional<std::vector<Step>> steps;  // Set only for a composite action.
  bool names_its_path = false;             // It uses `action_path` or $GITHUB_ACTION_PATH.
};

// Whether a step's `uses` is $/PATH: an action of the workflow's own repository and commit, which
// needs no checkout.
inline bool IsSelfReference(std::string_view uses) { return uses.starts_with("$/"); }

// Returns the PATH of $/PATH or ./PATH, and nullopt for any other `uses`.
std::optional<std::string> LocalActionFolder(std::string_view uses);

// Returns nullopt if GitHub would refuse the file.
std::optional<LocalAction> ReadLocalAction(const SourceFile& file);

}  // namespace muster::workflow

#endif  // MUSTER_LIB_WORKFLOW_READ_STEPS_H_

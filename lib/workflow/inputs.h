// Computes and checks the inputs of dispatched and called workflows.

#ifndef MUSTER_LIB_WORKFLOW_INPUTS_H_
#define MUSTER_LIB_WORKFLOW_INPUTS_H_

#include <string_view>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "lib/base/source.h"
#include "lib/expr/value.h"
#include "lib/plan/scenario.h"
#include "lib/workflow/workflow.h"

namespace muster::workflow {

// Gives a passed value the type of a called workflow's input. Errors set `blame`.
absl::StatusOr<expr::Value> ConvertPassed(const Input& input, const expr::Value& value,
                                          Location& blame);

// Converts a default or the text of a flag, where 'true' may stand for true.
expr::Value ConvertLeniently(const Input& input, const expr::Value& value);

Argument ArgumentFor(const Input& input, const Binding* passed);

// Returns the `inputs` context of a workflow that the scenario itself starts.
expr::Object ScenarioInputs(const Trigger& trigger, const plan::Scenario& scenario);

// Fails if the text is not a valid value for this input.
absl::Status CheckInputText(const Input& input, std::string_view text);

}  // namespace muster::workflow

#endif  // MUSTER_LIB_WORKFLOW_INPUTS_H_

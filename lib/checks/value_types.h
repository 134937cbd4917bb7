#ifndef MUSTER_LIB_CHECKS_VALUE_TYPES_H_
#define MUSTER_LIB_CHECKS_VALUE_TYPES_H_

#include <span>
#include <string>
#include <vector>

#include "lib/expr/syntax.h"
#include "lib/workflow/workflow.h"

namespace muster::checks {

// What is sure of an expression's type from the workflow alone.

// The declarations of inputs.NAME or github.event.inputs.NAME, by each trigger that has it.
std::vector<const workflow::Input*> InputsAt(std::span<const std::string> path,
                                             const workflow::Workflow& workflow);

bool IsBoolean(const expr::Node& node, const workflow::Workflow& workflow,
               const workflow::JobSpec& job);

// An output, a variable, or an input that arrives as text.
bool IsText(std::span<const std::string> path, const workflow::Workflow& workflow);

// Whether that text is known to be 'false' at times.
bool SpellsBoolean(std::span<const std::string> path, const workflow::Workflow& workflow,
                   const workflow::JobSpec& job);

}  // namespace muster::checks

#endif  // MUSTER_LIB_CHECKS_VALUE_TYPES_H_

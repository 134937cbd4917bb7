// Answers the questions about expressions that several checks ask: what a context is compared with,
// and what the workflow alone says about a value's type.

#ifndef MUSTER_LIB_CHECKS_EXPRESSIONS_ANALYSIS_H_
#define MUSTER_LIB_CHECKS_EXPRESSIONS_ANALYSIS_H_

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "lib/base/source.h"
#include "lib/expr/syntax.h"
#include "lib/workflow/template.h"
#include "lib/workflow/workflow.h"

namespace muster::checks {

// A place where a context value is compared with fixed text.
struct Comparison {
  std::string text;
  Location location;
  // True for an `==` that is not boilerplate. Tests with `!=`, concurrency groups and the choice of
  // a commit are often copied into every workflow, whatever its triggers.
  bool decides = false;
  bool in_job_if = false;
  bool is_alternative = false;  // It is one side of an `||` in a job's `if`.
};

// Returns the comparisons with a path such as "github.event_name", except those in steps.
std::vector<Comparison> ComparisonsWith(const workflow::Workflow& workflow, std::string_view path);

// Returns whether an `if` disables its job or step on purpose, as `false` or `a && false` does.
bool IsDisabled(const std::optional<workflow::Template>& condition);

// Returns each trigger's declaration of inputs.NAME or github.event.inputs.NAME.
std::vector<const workflow::Input*> InputsAt(std::span<const std::string> path,
                                             const workflow::Workflow& workflow);

bool IsBoolean(const expr::Node& node, const workflow::Workflow& workflow,
               const workflow::JobSpec& job);

// Returns whether the path is always a string: an output, a variable or a string input.
bool IsText(std::span<const std::string> path, const workflow::Workflow& workflow);

// Returns whether the path is a string that is known to be 'false' sometimes.
bool CanBeFalseText(std::span<const std::string> path, const workflow::Workflow& workflow,
                    const workflow::JobSpec& job);

}  // namespace muster::checks

#endif  // MUSTER_LIB_CHECKS_EXPRESSIONS_ANALYSIS_H_

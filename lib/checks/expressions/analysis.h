#ifndef MUSTER_LIB_CHECKS_EXPRESSIONS_ANALYSIS_H_
#define MUSTER_LIB_CHECKS_EXPRESSIONS_ANALYSIS_H_

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "lib/base/source.h"
#include "lib/expr/syntax.h"
#include "lib/workflow/workflow.h"

namespace muster::checks {

// A place where a context value is compared with fixed text.
struct Comparison {
  std::string text;
  Location location;
  // It asks for equality, and is no stock phrase. Guards against an event, concurrency groups and
  // the choice of a commit are often the same in all workflows, whatever their triggers.
  bool decides = false;
  bool is_alternative = false;  // In a job's `if`, beside another way for the job to run.
};

// Those outside of steps. `path` is such as "github.event_name".
std::vector<Comparison> ComparisonsWith(const workflow::Workflow& workflow, std::string_view path);

// Whether its `if` is plainly false, which is how a job is switched off.
bool IsDisabled(const workflow::JobSpec& job);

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

#endif  // MUSTER_LIB_CHECKS_EXPRESSIONS_ANALYSIS_H_

#ifndef MUSTER_LIB_CHECKS_EXPRESSIONS_H_
#define MUSTER_LIB_CHECKS_EXPRESSIONS_H_

#include <string>
#include <string_view>
#include <vector>

#include "lib/base/source.h"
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

}  // namespace muster::checks

#endif  // MUSTER_LIB_CHECKS_EXPRESSIONS_H_

// Fills in the runner, timeout and name of a planned job from the evaluated fields.

#ifndef MUSTER_LIB_WORKFLOW_JOB_FIELDS_H_
#define MUSTER_LIB_WORKFLOW_JOB_FIELDS_H_

#include <span>
#include <string>
#include <string_view>

#include "absl/status/status.h"
#include "lib/base/source.h"
#include "lib/expr/value.h"
#include "lib/plan/job.h"

namespace muster::workflow {

// These store an unknown value in the job's `unevaluated`. Errors set `blame`.

absl::Status SetRunner(const expr::Value& runs_on, plan::Job& job, Location& blame);
absl::Status SetTimeout(const expr::Value& minutes, plan::Job& job, Location& blame);

// Returns "base (a, b)", without shortening it.
std::string NameWithValues(std::string_view base, std::span<const expr::Value> shown);

// Shortens a name to 100 characters, as GitHub does.
std::string CutName(std::string_view name);

}  // namespace muster::workflow

#endif  // MUSTER_LIB_WORKFLOW_JOB_FIELDS_H_

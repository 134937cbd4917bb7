// The library call behind `validate --fix`: applies the fixes that pass their trial, in memory.

#ifndef MUSTER_LIB_API_FIX_TOOL_H_
#define MUSTER_LIB_API_FIX_TOOL_H_

#include <memory>
#include <vector>

#include "absl/status/statusor.h"
#include "lib/api/inputs.h"
#include "lib/api/validate_tool.h"
#include "lib/base/patch.h"
#include "lib/edit/fix_outcome.h"
#include "lib/host/snapshot.h"

namespace muster::api {

struct FixResult : edit::FixOutcomes {
  std::vector<FileChange> changes;
  std::unique_ptr<ValidateResult> left;                 // What validate finds after the changes.
  std::vector<std::unique_ptr<ValidateResult>> rounds;  // They own what the outcomes point into.
};

// Repeats until no fix is left, since one fix may make room for another. It writes nothing.
absl::StatusOr<FixResult> ApplyFixes(const Snapshot& snapshot, ValidateOptions options,
                                     bool unsafe_too, Log& log);

}  // namespace muster::api

#endif  // MUSTER_LIB_API_FIX_TOOL_H_

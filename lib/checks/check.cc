#include "lib/checks/check.h"

#include <array>
#include <span>

#include "lib/base/diagnostics.h"

namespace muster::checks {

std::span<const Check* const> AllChecks() {
  static constexpr std::array kAll = {
      &kInvalidWorkflow,    &kDoubtfulWorkflow,     &kInvalidCall,          &kFailsAtRunTime,
      &kWithheldPermission, &kUnreadInput,          &kDeadExclude,          &kAllRowsExcluded,
      &kReplacedInclude,    &kIncludeUndoesExclude, &kDuplicateRow,         &kVersionAsNumber,
      &kNameCollision,      &kRequiredCheckMissing, &kRequiredCheckPending, &kUnreachableJob,
      &kImpossibleEvent,    &kImpossibleCron,       &kAlwaysTrueIf,         &kScheduleCancelsPush,
      &kTimeoutTooLong,     &kUndeclaredRunner,     &kUndeclaredFlow,       &kInvalidCatalog,
      &kIdleRule,           &kOverrideConflict,     &kExpiredExclude,       &kExcludeWithoutIssue,
      &kUncoveredValue,     &kEmptyMatrix,          &kOversizedMatrix,      &kRegistryDrift,
      &kMissingJob,         &kUnusedWaiver};
  return kAll;
}

void AddErrors(const Diagnostics& problems, Diagnostics& found) {
  for (const Diagnostic& problem : problems.all()) {
    if (problem.severity == Severity::kError) found.Add(problem);
  }
}

}  // namespace muster::checks

#include "lib/checks/check.h"

#include <array>
#include <span>

namespace muster::checks {

std::span<const Check* const> AllChecks() {
  static constexpr std::array kAll = {
      &kInvalidWorkflow,      &kDoubtfulWorkflow,
      &kInvalidCall,          &kFailsAtRunTime,
      &kWithheldPermission,   &kUnreadInput,
      &kDeadExclude,          &kAllRowsExcluded,
      &kReplacedInclude,      &kIncludeUndoesExclude,
      &kDuplicateRow,         &kVersionAsNumber,
      &kNameCollision,        &kRequiredCheckMissing,
      &kRequiredCheckPending, &kLeakyGate,
      &kUnawaitedJob,         &kMissingActivityType,
      &kSkippedByLabel,       &kUnreachableJob,
      &kSkippedThroughAlways, &kUndefinedReference,
      &kInputWithoutEvent,    &kTextAsBoolean,
      &kImpossibleComparison, &kFalsyBranch,
      &kDeadPattern,          &kIdleNegation,
      &kUnlistedCallee,       &kOddTrigger,
      &kSharedGroup,          &kRetiredRunner,
      &kArtifactCollision,    &kUnreadAxis,
      &kMissingShard,         &kUnreadShard,
      &kImpossibleEvent,      &kImpossibleCron,
      &kUnknownLeader,        &kAlwaysTrueIf,
      &kScheduleCancelsPush,  &kTimeoutTooLong,
      &kUndeclaredRunner,     &kUndeclaredFlow,
      &kInvalidCatalog,       &kIdleRule,
      &kOverrideConflict,     &kExpiredExclude,
      &kExcludeWithoutIssue,  &kUncoveredValue,
      &kEmptyMatrix,          &kOversizedMatrix,
      &kRegistryDrift,        &kMissingJob,
      &kFeedWithoutGather,    &kAffectedWithoutFiles,
      &kUnguardedMatrix,      &kUnusedWaiver,
      &kUnusedIgnore,
  };
  return kAll;
}

}  // namespace muster::checks

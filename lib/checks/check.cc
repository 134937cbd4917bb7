#include "lib/checks/check.h"

#include <array>
#include <span>

namespace muster::checks {

std::span<const Check* const> AllChecks() {
  static constexpr std::array kAll = {&kInvalidWorkflow,      &kDoubtfulWorkflow,
                                      &kInvalidCall,          &kFailsAtRunTime,
                                      &kWithheldPermission,   &kUnreadInput,
                                      &kDeadExclude,          &kAllRowsExcluded,
                                      &kReplacedInclude,      &kIncludeUndoesExclude,
                                      &kDuplicateRow,         &kVersionAsNumber,
                                      &kNameCollision,        &kRequiredCheckMissing,
                                      &kRequiredCheckPending, &kUnreachableJob,
                                      &kImpossibleEvent,      &kImpossibleCron,
                                      &kUnknownLeader,        &kAlwaysTrueIf,
                                      &kScheduleCancelsPush,  &kTimeoutTooLong,
                                      &kUndeclaredRunner,     &kUndeclaredFlow,
                                      &kInvalidCatalog,       &kIdleRule,
                                      &kOverrideConflict,     &kExpiredExclude,
                                      &kExcludeWithoutIssue,  &kUncoveredValue,
                                      &kEmptyMatrix,          &kOversizedMatrix,
                                      &kRegistryDrift,        &kMissingJob,
                                      &kUnusedWaiver};
  return kAll;
}

}  // namespace muster::checks

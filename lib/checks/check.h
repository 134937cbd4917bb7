#ifndef MUSTER_LIB_CHECKS_CHECK_H_
#define MUSTER_LIB_CHECKS_CHECK_H_

#include <span>
#include <string_view>

#include "lib/checks/check_context.h"
#include "lib/checks/finding_list.h"

namespace muster::checks {

// One kind of mistake. Each has a file of its own, and an entry in docs/checks.md. Checks run side
// by side.
struct Check {
  std::string_view name;  // The id, which never changes.
  std::string_view summary;
  std::string_view help;  // What to do about it.
  void (*run)(const CheckContext& context, FindingList& found);
};

extern const Check kInvalidWorkflow;
extern const Check kDoubtfulWorkflow;
extern const Check kInvalidCall;
extern const Check kFailsAtRunTime;
extern const Check kWithheldPermission;
extern const Check kUnreadInput;
extern const Check kDeadExclude;
extern const Check kAllRowsExcluded;
extern const Check kReplacedInclude;
extern const Check kIncludeUndoesExclude;
extern const Check kDuplicateRow;
extern const Check kVersionAsNumber;
extern const Check kNameCollision;
extern const Check kRequiredCheckMissing;
extern const Check kRequiredCheckPending;
extern const Check kLeakyGate;
extern const Check kUnawaitedJob;
extern const Check kMissingActivityType;
extern const Check kSkippedByLabel;
extern const Check kUnreachableJob;
extern const Check kSkippedThroughAlways;
extern const Check kUndefinedReference;
extern const Check kInputWithoutEvent;
extern const Check kTextAsBoolean;
extern const Check kImpossibleComparison;
extern const Check kFalsyBranch;
extern const Check kDeadPattern;
extern const Check kIdleNegation;
extern const Check kUnlistedCallee;
extern const Check kOddTrigger;
extern const Check kSharedGroup;
extern const Check kRetiredRunner;
extern const Check kArtifactCollision;
extern const Check kUnreadAxis;
extern const Check kMissingShard;
extern const Check kUnreadShard;
extern const Check kImpossibleEvent;
extern const Check kImpossibleCron;
extern const Check kUnknownLeader;
extern const Check kAlwaysTrueIf;
extern const Check kScheduleCancelsPush;
extern const Check kTimeoutTooLong;
extern const Check kUndeclaredRunner;
extern const Check kUndeclaredFlow;
extern const Check kInvalidCatalog;
extern const Check kIdleRule;
extern const Check kOverrideConflict;
extern const Check kExpiredExclude;
extern const Check kExcludeWithoutIssue;
extern const Check kUncoveredValue;
extern const Check kEmptyMatrix;
extern const Check kOversizedMatrix;
extern const Check kRegistryDrift;
extern const Check kMissingJob;
extern const Check kFeedWithoutGather;
extern const Check kAffectedWithoutFiles;
extern const Check kUnguardedMatrix;
extern const Check kUnusedWaiver;
extern const Check kUnusedIgnore;

std::span<const Check* const> AllChecks();

}  // namespace muster::checks

#endif  // MUSTER_LIB_CHECKS_CHECK_H_

// Declares every check of validate. A check is defined in the folder of its topic; to find it,
// search for its id in quotes. To add one:
//
//  1. Write its function and its `Check` in the file of its topic. Loop over `context.written`
//     (jobs as written) or `context.jobs` (expanded), or use a StepFinder. Report with
//     `found.Note`, `Warning` or `Error`, and give each finding a subject.
//     If its advice can be written out, follow the report with `found.Offer`, and give the
//     narrowest effects. `Fix` says when a fix is safe.
//  2. Declare it here, and list it in AllChecks() in check.cc.
//  3. Most checks need nothing in findings.cc, and are then silent inside a job with errors. The
//     exceptions are listed there, in kValidDespiteErrors, kAboutNeeds and kAcrossWorkflows.
//  4. Add a section "## ID" with an example that raises it to docs/checks.md; --explain prints that
//     section, and does not know the check without it. Add an example that does not raise it to
//     tests/golden/silent.txt. Keep both files in the order of AllChecks(). Say in the section
//     whether it has a fix, and add a case for each fix to tests/golden/fixes.txt.
//  5. Run tools/update_goldens and read the changes: other examples may raise the new check.

#ifndef MUSTER_LIB_CHECKS_CHECK_H_
#define MUSTER_LIB_CHECKS_CHECK_H_

#include <span>
#include <string_view>

#include "lib/checks/check_context.h"
#include "lib/checks/finding_list.h"

namespace muster::checks {

// A check looks for one kind of mistake. Checks run in parallel, so `run` must not change shared
// state.
struct Check {
  std::string_view name;  // The id, which never changes.
  std::string_view summary;
  std::string_view help;  // Says how to fix a finding.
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
extern const Check kMissingArtifact;
extern const Check kUnpassedSecret;
extern const Check kMissingPermission;
extern const Check kStartsNoWorkflow;
extern const Check kPushCancelsDispatch;
extern const Check kUnreachableStep;
extern const Check kIdleTrigger;
extern const Check kEmptyHash;
extern const Check kWrongShell;
extern const Check kHiddenFailure;
extern const Check kUntestedChange;
extern const Check kBrokenExpectation;
extern const Check kUnusedWaiver;
extern const Check kUnusedIgnore;

std::span<const Check* const> AllChecks();

}  // namespace muster::checks

#endif  // MUSTER_LIB_CHECKS_CHECK_H_

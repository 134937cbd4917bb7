#include "lib/checks/refused_files.h"

#include <algorithm>
#include <array>
#include <cstddef>
#include <string_view>

#include "lib/base/containers.h"
#include "lib/base/source.h"
#include "lib/checks/check.h"
#include "lib/checks/inspection.h"
#include "lib/checks/sink.h"
#include "lib/host/snapshot.h"
#include "lib/plan/events.h"
#include "lib/plan/scenario.h"
#include "lib/workflow/library.h"
#include "lib/workflow/workflow.h"
#include "lib/yaml/document.h"

namespace muster::checks {
namespace {

using workflow::JobSpec;
using workflow::Library;
using workflow::Workflow;

// These judge only what is written at their place, so they hold even in a job with errors.
constexpr std::array kAboutTheirPlace = {
    &kInvalidWorkflow,  &kDoubtfulWorkflow,     &kInvalidCall,     &kRetiredRunner,
    &kUndeclaredRunner, &kTimeoutTooLong,       &kAlwaysTrueIf,    &kFalsyBranch,
    &kVersionAsNumber,  &kDeadPattern,          &kDeadExclude,     &kDuplicateRow,
    &kReplacedInclude,  &kIncludeUndoesExclude, &kAllRowsExcluded, &kUnknownLeader,
    &kUnusedIgnore};

// These rely on when the jobs before theirs run.
constexpr std::array kAboutNeeds = {&kSkippedThroughAlways, &kLeakyGate, &kSkippedByLabel,
                                    &kRequiredCheckPending};

// What these find in one workflow depends on the others.
constexpr std::array kAcrossWorkflows = {
    &kRequiredCheckMissing, &kRequiredCheckPending, &kMissingActivityType,
    &kSkippedByLabel,       &kUnawaitedJob,         &kNameCollision,
    &kSharedGroup,          &kScheduleCancelsPush,  &kUnknownLeader};

// A finding about a job's rows stands where their values are written, which may be in a caller.
bool IsAboutRowsOfBrokenJob(const Library& library, const Finding& finding) {
  const auto id = finding.subject.find("job");
  if (finding.check != kUnreadAxis.name || id == finding.subject.end()) return false;
  return std::ranges::any_of(library.files(), [&](const Library::File& it) {
    const JobSpec* job =
        it.workflow == nullptr ? nullptr : FindByName(it.workflow->jobs, id->second);
    return job != nullptr && job->has_errors &&
           (it.source.get() == finding.location.file ||
            it.workflow->On(plan::kWorkflowCall) != nullptr);
  });
}

const JobSpec* JobAt(const Workflow& workflow, const Location& place) {
  const yaml::Node& jobs = *workflow.document->root().Find("jobs");
  if (!jobs.location.Contains(place)) return nullptr;
  return FindLast(workflow.jobs,
                  [&](const JobSpec& it) { return it.location.begin <= place.begin; });
}

}  // namespace

bool MayFollowFromErrors(const Inspection& inspection, const Finding& finding) {
  if (IsAboutRowsOfBrokenJob(inspection.project.library, finding)) return true;
  const auto& files = inspection.project.library.files();
  const auto file = std::ranges::find(files, finding.location.file,
                                      [](const Library::File& it) { return it.source.get(); });
  if (file == files.end() || file->workflow == nullptr) return false;
  const Workflow& workflow = *file->workflow;
  if (workflow.damage == Workflow::Damage::kNone ||
      Contains(kAboutTheirPlace, finding.check, &Check::name))
    return false;
  if (finding.check == kImpossibleEvent.name) return workflow.damage == Workflow::Damage::kEvents;
  if (workflow.damage > Workflow::Damage::kSomeParts) return true;
  if (finding.check == kUnawaitedJob.name)
    return std::ranges::any_of(workflow.jobs, &JobSpec::HasBrokenCondition);
  const JobSpec* job = JobAt(workflow, finding.location);
  if (job == nullptr) return false;
  return job->has_errors || (Contains(kAboutNeeds, finding.check, &Check::name) &&
                             std::ranges::any_of(workflow.AncestorsOf(*job), [&](size_t it) {
                               return workflow.jobs[it].HasBrokenCondition();
                             }));
}

bool MayHaveMissed(const Inspection& inspection, std::string_view check, std::string_view file) {
  if (inspection.is_whole()) return false;
  if (inspection.narrowed || Contains(kAcrossWorkflows, check, &Check::name)) return true;
  const Library& library = inspection.project.library;
  const auto named = std::ranges::find_if(library.roots(), [&](const Library::File* it) {
    return plan::NamesWorkflow(file, it->path);
  });
  if (named == library.roots().end() || (*named)->is_refused()) return true;
  if ((*named)->workflow->On(plan::kWorkflowCall) == nullptr) return false;
  // Some findings in a called workflow come from what its callers pass, and theirs in turn.
  return std::ranges::any_of(library.roots(), [](const Library::File* it) {
    return it->is_refused() && !it->is_blank() && it->MayMention(kWorkflowFolder);
  });
}

}  // namespace muster::checks

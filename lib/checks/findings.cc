#include "lib/checks/findings.h"

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <map>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/container/flat_hash_set.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/str_split.h"
#include "lib/base/containers.h"
#include "lib/base/diagnostics.h"
#include "lib/base/path.h"
#include "lib/base/source.h"
#include "lib/base/text_edit.h"
#include "lib/base/wording.h"
#include "lib/catalog/catalog.h"
#include "lib/checks/check.h"
#include "lib/checks/check_context.h"
#include "lib/checks/finding_list.h"
#include "lib/checks/suppressions.h"
#include "lib/host/parallel.h"
#include "lib/host/snapshot.h"
#include "lib/plan/scenario.h"
#include "lib/workflow/library.h"
#include "lib/workflow/workflow.h"
#include "lib/yaml/document.h"

namespace muster::checks {
namespace {

using workflow::JobSpec;
using workflow::Library;
using workflow::Workflow;

// Clears the message of the one that adds nothing to the other, if there is one.
void FoldInto(Finding& cause, Finding& symptom) {
  if (cause.message.empty() || symptom.message.empty()) return;
  if (cause.severity > symptom.severity) {
    if (symptom.check == kUnreachableStep.name) cause.message.clear();
    return;
  }
  symptom.message.clear();
  if (!cause.symptom.effect.empty() || symptom.symptom.effect.empty()) return;
  cause.symptom.effect = symptom.symptom.effect;
  absl::StrAppend(&cause.message, cause.message.ends_with('?') ? "" : ".", " Until this is fixed, ",
                  cause.symptom.effect);
}

// Merges a finding that something never runs into the one about the mistake in its `if`, and drops
// a note that only repeats a warning about the same text.
void FoldSymptoms(std::vector<Finding>& findings) {
  constexpr std::array kCauses = {&kImpossibleComparison, &kImpossibleEvent, &kImpossibleCron,
                                  &kInputWithoutEvent, &kUndefinedReference};
  std::multimap<std::pair<std::string_view, int64_t>, Finding*> causes;
  absl::flat_hash_map<Location, Finding*> dead_patterns;
  for (Finding& it : findings) {
    if (Contains(kCauses, it.check, &Check::name)) causes.emplace(it.location.SortKey(), &it);
    if (it.check == kDeadPattern.name) dead_patterns[it.location] = &it;
  }
  for (Finding& it : findings) {
    if (it.check == kOddTrigger.name && dead_patterns.contains(it.location)) {
      if (Finding& dead = *dead_patterns[it.location]; dead.fix == nullptr) dead.fix = it.fix;
      it.message.clear();
    }
    for (const Location& condition : it.symptom.conditions) {
      for (auto next = causes.lower_bound(condition.SortKey());
           next != causes.end() && condition.Contains(next->second->location); ++next)
        FoldInto(*next->second, it);
    }
  }
  std::erase_if(findings, [](const Finding& it) { return it.message.empty(); });
}

// Returns the fix without the edits that repeat or overlap others, or null if it has none.
std::shared_ptr<const Fix> Tidied(Fix fix) {
  absl::flat_hash_set<std::pair<Location, std::string>> seen;
  std::erase_if(fix.edits, [&](const TextEdit& it) {
    return it.span.text() == it.text || !seen.emplace(it.span, it.text).second;
  });
  std::ranges::stable_sort(fix.edits, {}, [](const TextEdit& it) { return it.span.SortKey(); });
  fix.edits.erase(std::ranges::unique(fix.edits, Overlap).begin(), fix.edits.end());
  return fix.edits.empty() ? nullptr : std::make_shared<const Fix>(std::move(fix));
}

}  // namespace

void FoldRepeats(std::vector<Finding>& findings) {
  absl::flat_hash_map<Finding*, Fix> fixes;
  absl::flat_hash_map<std::pair<std::string, std::string>, Finding*> firsts;
  for (Finding& it : findings) {
    if (it.severity == Severity::kError) continue;
    const auto [first, is_new] =
        firsts.try_emplace({absl::StrCat(it.check, NameOf(it.severity)), it.message}, &it);
    if (it.fix != nullptr) {
      Fix& all = fixes.try_emplace(first->second, *it.fix).first->second;
      Append(all.edits, it.fix->edits);
      all.safe &= it.fix->safe;
    }
    if (is_new) continue;
    first->second->repeats.push_back(it.location);
    it.message.clear();
  }
  for (auto& [first, all] : fixes) first->fix = Tidied(std::move(all));
  std::erase_if(findings, [](const Finding& it) { return it.message.empty(); });
  for (Finding& it : findings) {
    if (it.repeats.empty()) continue;
    const bool in_one_file = it.repeats.back().path() == it.location.path();
    const std::vector<std::string> places = Mapped(it.repeats, [&](const Location& at) {
      return in_one_file ? absl::StrCat(at.line()) : BaseName(at.FileAndLine());
    });
    const std::string_view lines = places.size() > 1 ? "on lines " : "on line ";
    absl::StrAppend(&it.message, it.message.ends_with('?') ? "" : ".", " The same applies ",
                    in_one_file ? lines : "at ", Enumerate(places, 3));
  }
}

namespace {

// These checks look only at the text that they report, so they are right even in a job with errors.
constexpr std::array kValidDespiteErrors = {
    &kInvalidWorkflow,  &kDoubtfulWorkflow,     &kInvalidCall,     &kRetiredRunner,
    &kUndeclaredRunner, &kTimeoutTooLong,       &kAlwaysTrueIf,    &kFalsyBranch,
    &kVersionAsNumber,  &kDeadPattern,          &kDeadExclude,     &kDuplicateRow,
    &kReplacedInclude,  &kIncludeUndoesExclude, &kAllRowsExcluded, &kUnknownLeader,
    &kUnusedIgnore};

// These checks depend on when the jobs before the reported one run.
constexpr std::array kAboutNeeds = {&kSkippedThroughAlways, &kLeakyGate, &kSkippedByLabel,
                                    &kRequiredCheckPending, &kUnreachableStep};

// What these checks find in one workflow depends on the other workflows.
constexpr std::array kAcrossWorkflows = {
    &kRequiredCheckMissing, &kRequiredCheckPending, &kMissingActivityType, &kSkippedByLabel,
    &kUnawaitedJob,         &kNameCollision,        &kSharedGroup,         &kScheduleCancelsPush,
    &kUnknownLeader,        &kStartsNoWorkflow,     &kPushCancelsDispatch, &kUnpassedSecret,
    &kHiddenFailure,        &kUntestedChange};

// A finding about a job's rows is placed where their values are written, which may be in a caller.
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

bool MayFollowFromErrors(const CheckContext& context, const Finding& finding) {
  if (IsAboutRowsOfBrokenJob(context.project.library, finding)) return true;
  const auto& files = context.project.library.files();
  const auto file = std::ranges::find(files, finding.location.file,
                                      [](const Library::File& it) { return it.source.get(); });
  if (file == files.end() || file->workflow == nullptr) return false;
  const Workflow& workflow = *file->workflow;
  if (workflow.damage == Workflow::Damage::kNone ||
      Contains(kValidDespiteErrors, finding.check, &Check::name))
    return false;
  if (finding.check == kImpossibleEvent.name) return workflow.damage == Workflow::Damage::kEvents;
  if (workflow.damage > Workflow::Damage::kSomeParts) return true;
  if (Contains(std::array{&kMissingArtifact, &kIdleTrigger, &kMissingPermission}, finding.check,
               &Check::name))
    return true;
  if (finding.check == kUnawaitedJob.name)
    return std::ranges::any_of(workflow.jobs, &JobSpec::HasBrokenCondition);
  const JobSpec* job = JobAt(workflow, finding.location);
  if (job == nullptr) return false;
  return job->has_errors || (Contains(kAboutNeeds, finding.check, &Check::name) &&
                             std::ranges::any_of(workflow.AncestorsOf(*job), [&](size_t it) {
                               return workflow.jobs[it].HasBrokenCondition();
                             }));
}

bool MayHaveMissed(const CheckContext& context, std::string_view check, std::string_view file) {
  if (context.is_whole()) return false;
  if (context.narrowed || Contains(kAcrossWorkflows, check, &Check::name)) return true;
  const Library& library = context.project.library;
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

namespace {

bool HasPart(const Subject& subject, std::string_view part) {
  const std::pair<std::string, std::string> wanted = absl::StrSplit(part, absl::MaxSplits('=', 1));
  const auto found = subject.find(wanted.first);
  return found != subject.end() && found->second == wanted.second;
}

// Returns whether `text` is in the finding's message or in a value of its subject. A waiver may
// have been written for an earlier wording, which quoted other names than today's.
bool Mentions(const Finding& finding, std::string_view text) {
  return absl::StrContains(finding.message, text) ||
         absl::StrContains(absl::StrReplaceAll(finding.message, {{"'", ""}, {"`", ""}}), text) ||
         std::ranges::any_of(finding.subject, [&](const auto& part) {
           return absl::StrContains(absl::StrCat("'", part.second, "'"), text);
         });
}

bool Waives(const catalog::Waiver& waiver, const Finding& finding) {
  return waiver.check == finding.check &&
         (waiver.file.empty() || plan::NamesWorkflow(waiver.file, finding.location.path())) &&
         std::ranges::all_of(waiver.subject,
                             [&](const std::string& it) { return HasPart(finding.subject, it); }) &&
         Mentions(finding, waiver.message);
}

bool RunsAfterOthers(const Check* check) {
  return check == &kUnusedWaiver || check == &kUnusedIgnore;
}

void AddUnlessSilenced(const FindingList& found, CheckContext& context, IgnoreComments& comments,
                       Findings& findings) {
  if (!found.has_run()) {
    comments.CountAsUsed(found.check());
    for (const catalog::Waiver& waiver : context.catalog().tool_settings.waivers) {
      if (waiver.check == found.check()) context.used_waivers.insert(&waiver);
    }
  }
  for (const Finding& finding : found.all()) {
    // The user cannot edit another repository's file, so only its errors are shown.
    if (finding.severity != Severity::kError && context.IsRemote(finding.location)) continue;
    if (MayFollowFromErrors(context, finding)) continue;
    bool waived = comments.Silence(finding);
    for (const catalog::Waiver& waiver : context.catalog().tool_settings.waivers) {
      if (!Waives(waiver, finding)) continue;
      context.used_waivers.insert(&waiver);
      waived = true;
    }
    if (waived) {
      ++findings.waived;
    } else {
      const bool may_edit = finding.fix != nullptr && !context.IsRemote(finding.location);
      findings.open.emplace_back(finding).fix = may_edit ? Tidied(*finding.fix) : nullptr;
    }
  }
}

}  // namespace

Findings RunChecks(CheckContext& context) {
  const std::span<const Check* const> checks = AllChecks();
  std::vector<FindingList> found = Mapped(
      checks, [&](const Check* it) { return FindingList(it->name, context.project.library); });
  ParallelFor(checks.size(), [&](size_t i) {
    if (!RunsAfterOthers(checks[i])) checks[i]->run(context, found[i]);
  });
  Findings findings;
  IgnoreComments comments(context.project);
  for (size_t i = 0; i < checks.size(); ++i) {
    if (checks[i] == &kUnusedIgnore) context.ignore_problems = comments.Problems(context);
    if (RunsAfterOthers(checks[i])) checks[i]->run(context, found[i]);
    AddUnlessSilenced(found[i], context, comments, findings);
  }
  FoldSymptoms(findings.open);
  std::ranges::stable_sort(findings.open, {},
                           [](const Finding& it) { return it.location.SortKey(); });
  return findings;
}

}  // namespace muster::checks

#include "lib/checks/findings.h"

#include <algorithm>
#include <array>
#include <cstddef>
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
#include "lib/base/source.h"
#include "lib/base/wording.h"
#include "lib/catalog/catalog.h"
#include "lib/checks/check.h"
#include "lib/checks/check_context.h"
#include "lib/checks/finding_list.h"
#include "lib/checks/suppressions.h"
#include "lib/expr/syntax.h"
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

bool MakesConditionConstant(const Finding& finding) {
  return finding.severity != Severity::kNote &&
         Contains(std::array{&kImpossibleComparison, &kImpossibleEvent, &kInputWithoutEvent,
                             &kUndefinedReference},
                  finding.check, &Check::name);
}

}  // namespace

void FoldSymptoms(const WrittenJobs& jobs, std::vector<Finding>& findings) {
  absl::flat_hash_map<Location, Finding*> causes;
  absl::flat_hash_set<Location> false_conditions;
  for (Finding& finding : findings) {
    if (MakesConditionConstant(finding)) causes.try_emplace(finding.location, &finding);
    if (finding.check == kUnreachableJob.name) false_conditions.insert(finding.location);
  }
  absl::flat_hash_set<Location> explained;
  for (const WrittenJob& written : jobs) {
    const auto& condition = written.job->condition;
    if (!condition || condition->expression == nullptr ||
        !false_conditions.contains(condition->location))
      continue;
    condition->expression->Walk([&](const expr::Node& node) {
      const auto cause = causes.find(node.location);
      if (cause != causes.end() && explained.insert(condition->location).second)
        absl::StrAppend(&cause->second->message, cause->second->message.ends_with('?') ? "" : ".",
                        " Until this is fixed, job ", Quote(written.job->name), " never runs");
    });
  }
  std::erase_if(findings, [&](const Finding& it) {
    return it.check == kUnreachableJob.name && explained.contains(it.location);
  });
}

void FoldRepeats(std::vector<Finding>& findings) {
  const auto is_copied_from_job_to_job = [](const Finding& it) {
    return it.check == kInputWithoutEvent.name || it.check == kTimeoutTooLong.name;
  };
  Groups<std::pair<std::string_view, std::string>, Finding*> alike;
  for (Finding& finding : findings) {
    if (is_copied_from_job_to_job(finding))
      alike[{finding.location.path(), finding.message}].push_back(&finding);
  }
  for (const auto& [key, same] : alike) {
    if (same.size() == 1) continue;
    const std::vector<std::string> lines =
        Mapped(std::span(same).subspan(1),
               [](const Finding* it) { return absl::StrCat(it->location.line()); });
    absl::StrAppend(&same[0]->message, ". The same applies on line", lines.size() > 1 ? "s " : " ",
                    Enumerate(lines, 3));
    for (Finding* repeat : std::span(same).subspan(1)) repeat->message.clear();
  }
  std::erase_if(findings, [](const Finding& it) { return it.message.empty(); });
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
                                    &kRequiredCheckPending};

// What these checks find in one workflow depends on the other workflows.
constexpr std::array kAcrossWorkflows = {
    &kRequiredCheckMissing, &kRequiredCheckPending, &kMissingActivityType,
    &kSkippedByLabel,       &kUnawaitedJob,         &kNameCollision,
    &kSharedGroup,          &kScheduleCancelsPush,  &kUnknownLeader};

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
      findings.open.push_back(finding);
    }
  }
}

}  // namespace

Findings RunChecks(CheckContext& context) {
  const std::span<const Check* const> checks = AllChecks();
  std::vector<FindingList> found =
      Mapped(checks, [](const Check* it) { return FindingList(it->name); });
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
  FoldSymptoms(context.written, findings.open);
  std::ranges::stable_sort(findings.open, {},
                           [](const Finding& it) { return it.location.SortKey(); });
  return findings;
}

}  // namespace muster::checks

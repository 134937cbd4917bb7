// Checks that a pull request gets the runs and status checks that it needs to merge:
// required-check-missing, required-check-pending, missing-activity-type and skipped-by-label.

#include <algorithm>
#include <memory>
#include <set>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/container/flat_hash_set.h"
#include "absl/status/statusor.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "lib/base/containers.h"
#include "lib/base/path.h"
#include "lib/base/source.h"
#include "lib/base/unicode.h"
#include "lib/base/wording.h"
#include "lib/catalog/catalog.h"
#include "lib/checks/check.h"
#include "lib/checks/check_context.h"
#include "lib/checks/finding_list.h"
#include "lib/evaluate/job_scope.h"
#include "lib/expr/describe.h"
#include "lib/expr/source.h"
#include "lib/expr/unknown.h"
#include "lib/expr/value.h"
#include "lib/glob/glob.h"
#include "lib/host/snapshot.h"
#include "lib/plan/definition.h"
#include "lib/plan/job.h"
#include "lib/plan/plan.h"
#include "lib/plan/scenario.h"
#include "lib/required/reported_checks.h"
#include "lib/workflow/read_triggers.h"
#include "lib/workflow/workflow.h"

namespace muster::checks {
namespace {

// Returns the trigger that decides which pull requests a job runs on, or null if a push to any
// branch starts its workflow too.
const workflow::Trigger* TriggerOf(const plan::Job& job, const CheckContext& context) {
  const workflow::Workflow& workflow = *context.written.Of(job.levels[0].visit.get())->workflow;
  const workflow::Trigger* push = workflow.On(plan::kPush);
  if (push != nullptr && push->TakesBranch("topic")) return nullptr;
  return workflow.On(workflow.On(plan::kPullRequest) != nullptr ? plan::kPullRequest
                                                                : plan::kPullRequestTarget);
}

void CheckOtherBranches(const CheckContext& context, const catalog::RequiredCheck& check,
                        FindingList& found) {
  const required::Reporting reporting =
      context.reported->Find(check.name, required::MergeStage::kPullRequest);
  std::vector<std::string> patterns = check.other_branches;
  if (patterns.empty()) patterns.push_back(context.project.repository.default_branch);
  for (const std::string& pattern : patterns) {
    const absl::StatusOr<glob::Glob> branches = glob::Glob::Parse(pattern);
    const auto is_filtered_out = [&](const plan::Job* job) {
      const workflow::Trigger* trigger = TriggerOf(*job, context);
      if (trigger == nullptr || !trigger->branches) return false;
      const auto is_within = [&](const glob::Glob& it) {
        return !trigger->branches->ignores && branches->Fits(it.Sample());
      };
      return !trigger->branches->Admits(branches->Sample()) &&
             std::ranges::none_of(trigger->branches->globs, is_within);
    };
    if (!branches.ok() || reporting.jobs.empty() ||
        !std::ranges::all_of(reporting.jobs, is_filtered_out))
      continue;
    found.Warning(TriggerOf(*reporting.jobs[0], context)->branches->location,
                  {{"name", check.name}, {"branch", pattern}},
                  absl::StrCat("no job reports the required check '", check.name,
                               "' on a pull request into ", pattern,
                               TriggerOf(*reporting.jobs[0], context)->branches->ignores
                                   ? ". Take that branch out of `branches-ignore`"
                                   : ". Add that branch to `branches`"));
    if (found.At().key() == "branches")
      found.Offer("Add " + pattern, found.At().Merge(yaml::List({pattern})), Fix::kWhenJobsRun);
  }
}

// `job` reports the check on a pull request.
std::string HintForQueue(const plan::Job& job, const CheckContext& context) {
  const std::string file = BaseName(job.workflow);
  if (context.JobOf(job.levels[0])->workflow->On(plan::kMergeGroup) == nullptr)
    return ". Add merge_group to the `on` of " + file;
  const std::vector<std::string> names =
      context.reported->NamesOf(job, required::MergeStage::kMergeQueue);
  if (names.empty())
    return absl::StrCat(". Let the `branches` of merge_group in ", file,
                        " accept the default branch");
  return absl::StrCat(
      ": job ", Quote(job.levels[0].job_id), " is skipped or has other rows there, and reports ",
      Enumerate(Mapped(names, Quote), 3), ". Require a job that reports in both places instead");
}

std::string Hint(const CheckContext& context, const std::string& check,
                 required::MergeStage stage) {
  const std::vector<const plan::Job*> elsewhere =
      context.reported->Find(check, required::MergeStage::kPullRequest).jobs;
  if (!elsewhere.empty()) return HintForQueue(*elsewhere[0], context);
  const std::vector<std::string> names = context.reported->KnownNames(stage);
  const auto longer = std::ranges::find_if(names, [&](const std::string& name) {
    return name.starts_with(check + " (") || name.starts_with(check + " / ");
  });
  return longer == names.end()
             ? HintOr(DidYouMean(check, names),
                      "Require the name that a job reports, or give a job this `name`")
             : absl::StrCat("; that job's checks have names such as '", *longer,
                            "'. Require those instead");
}

void CheckRequiredCheckMissing(const CheckContext& context, FindingList& found) {
  if (!context.reported) return;
  const auto folder = std::make_shared<SourceFile>(std::string(kWorkflowFolder), "");
  for (const catalog::RequiredCheck& check : context.required_checks) {
    for (const required::MergeStage stage : context.reported->InUse(check.in_merge_queue)) {
      if (context.reported->Find(check.name, stage).level != required::Reporting::Level::kNever)
        continue;
      found.Warning(check.location.known() ? check.location : Location::WholeFile(*folder),
                    SubjectOf(check, stage),
                    absl::StrCat("no job reports the required check '", check.name, "' ",
                                 required::Describe(stage), Hint(context, check.name, stage)));
      const auto jobs = context.reported->Find(check.name, required::MergeStage::kPullRequest).jobs;
      const workflow::Workflow* own =
          jobs.empty() ? nullptr : context.JobOf(jobs[0]->levels[0])->workflow;
      if (own == nullptr || own->On(plan::kMergeGroup) != nullptr) continue;
      const yaml::Editable on = found.At(own->document->root().Find("on")->location);
      found.Offer("Add merge_group to `on`", on.Merge(yaml::Entry("merge_group", {})),
                  Fix::kWhenJobsRun);
    }
    CheckOtherBranches(context, check, found);
  }
}

void ReportGap(const required::Reporting& reporting, const CheckContext& context,
               const Subject& subject, FindingList& found) {
  std::vector<const workflow::GlobFilter*> filters;
  std::vector<std::string> files = {"any/other.file"};
  for (const plan::Job* job : reporting.jobs) {
    const workflow::Trigger* trigger =
        context.written.Of(job->levels[0].visit.get())->workflow->On(plan::kPullRequest);
    if (trigger == nullptr || !trigger->paths) return;
    AppendUnique(filters, &*trigger->paths);
    Append(files, Mapped(trigger->paths->globs, &glob::Glob::Sample));
  }
  const auto gap = std::ranges::find_if(files, [&](const std::string& file) {
    return std::ranges::all_of(filters, [&](const auto* it) { return !it->Admits(file); });
  });
  if (gap == files.end()) return;
  found.Warning(
      filters[0]->location, subject,
      absl::StrCat("the required check '", subject.at("name"),
                   "' can stay pending on a pull request: a change to ", *gap,
                   " starts none of the workflows that report it. In one of them, replace `paths` "
                   "with a `paths-ignore` that lists the others' patterns"));
}

void CheckRequiredCheckPending(const CheckContext& context, FindingList& found) {
  if (!context.reported) return;
  for (const catalog::RequiredCheck& check : context.required_checks) {
    for (const required::MergeStage stage : context.reported->InUse(check.in_merge_queue)) {
      const required::Reporting reporting = context.reported->Find(check.name, stage);
      if (reporting.level != required::Reporting::Level::kSometimes || !reporting.obstacle)
        continue;
      // A second workflow with the opposite filter is GitHub's own remedy.
      const auto elsewhere = [&](const plan::Job* job) {
        return job->workflow != reporting.jobs[0]->workflow;
      };
      if (std::ranges::any_of(reporting.jobs, elsewhere)) {
        ReportGap(reporting, context, SubjectOf(check, stage), found);
        continue;
      }
      // The repository's settings are unknown, but they are the same for every change.
      if (!reporting.obstacle->sources.empty() &&
          expr::AllAre(reporting.obstacle->sources,
                       {expr::Source::Kind::kRepository, expr::Source::Kind::kVariable}))
        continue;
      found.Warning(
          reporting.obstacle->location, SubjectOf(check, stage),
          absl::StrCat("the required check '", check.name, "' can stay pending ",
                       required::Describe(stage), ": ", Ellipsize(reporting.obstacle->text, 300),
                       ". Require a job that reports on every change instead"));
    }
  }
}

constexpr std::string_view kDraft = "github.event.pull_request.draft";
constexpr std::string_view kLabels = "github.event.pull_request.labels";

// Returns the jobs that run on an ordinary pull request, which is not a draft and has no labels.
absl::flat_hash_set<const plan::Definition*> OrdinaryJobs(const CheckContext& context,
                                                          const std::string& event) {
  absl::flat_hash_set<const plan::Definition*> jobs;
  for (const plan::Plan& plan : context.plans) {
    if (plan.scenario.open || plan.scenario.event != event || !plan.scenario.labels.empty())
      continue;
    for (const plan::Run& run : plan.runs) {
      for (const auto& visit : run.visits) jobs.insert(visit->definition.get());
    }
  }
  return jobs;
}

bool IfReads(const WrittenJob& written, std::string_view path) {
  return std::ranges::any_of(
      written.reads, [&](const Read& it) { return it.IsInJobIf() && it.node->IsPath(path); });
}

bool SkipsDrafts(const WrittenJob& written) {
  evaluate::JobScope job(*written.workflow, *written.job);
  job.Assume(kDraft, expr::Value::Boolean(true));
  job.Assume("github.event_name",
             expr::Value::String(written.workflow->On(plan::kPullRequest) != nullptr
                                     ? plan::kPullRequest
                                     : plan::kPullRequestTarget));
  return !job.Runs().is_true();
}

void OfferType(const workflow::Trigger* own, const std::string& type, FindingList& found) {
  if (own == nullptr) return;
  auto types = own->types.empty() ? workflow::ActivityTypes(*own) : std::vector<std::string>();
  types.push_back(type);
  const expr::Value trigger = yaml::Entry(own->name, yaml::Entry("types", yaml::List(types)));
  const yaml::Editable on = found.At().key() == "on" ? found.At() : found.At().Parent();
  found.Offer("Add " + type, on.Merge(trigger), Fix::kWhenJobsRun);
}

void CheckRun(const plan::Run& run, const absl::flat_hash_set<const plan::Definition*>& ordinary,
              const CheckContext& context, FindingList& found) {
  if (!Contains(run.activity_types, "synchronize") && !Contains(run.activity_types, "opened"))
    return;
  std::vector<std::string> listed_types = run.activity_types;
  std::vector<std::string> drafts;
  std::vector<std::string> labels;
  const workflow::Trigger* own = nullptr;
  for (const auto& visit : run.visits) {
    const WrittenJob* written = context.written.Of(visit.get());
    if (written == nullptr) continue;
    // The workflow's other pull request trigger may have the activity type.
    for (const workflow::Trigger& trigger : written->workflow->triggers) {
      for (const std::string& type : trigger.types) AppendUnique(listed_types, type);
      if (trigger.location == run.trigger_location) own = &trigger;
    }
    const bool runs_ordinarily = ordinary.contains(visit->definition.get());
    if (runs_ordinarily && IfReads(*written, kDraft) && SkipsDrafts(*written))
      AppendUnique(drafts, visit->job_ids);
    if (!runs_ordinarily && IfReads(*written, kLabels)) AppendUnique(labels, visit->job_ids);
  }
  const auto add_type = [&](std::string_view type) {
    return absl::StrCat("Write `types: [", absl::StrJoin(run.activity_types, ", "), ", ", type,
                        "]`");
  };

  if (!drafts.empty() && !Contains(listed_types, "ready_for_review")) {
    found.Warning(
        run.trigger_location, {{"type", "ready_for_review"}},
        absl::StrCat(
            "a draft pull request skips ", Enumerate(Mapped(drafts, Quote), 3),
            ", and marking it as ready for review starts no run, so it can merge untested. ",
            add_type("ready_for_review")));
    OfferType(own, "ready_for_review", found);
  }
  if (!labels.empty() && !Contains(listed_types, "labeled")) {
    found.Note(run.trigger_location, {{"type", "labeled"}},
               absl::StrCat("a label enables ", Enumerate(Mapped(labels, Quote), 3),
                            ", but adding a label starts no run until the next push. ",
                            add_type("labeled")));
    // Any label would start the other jobs again too.
    if (labels.size() == run.visits.size()) OfferType(own, "labeled", found);
  }
}

void CheckMissingActivityType(const CheckContext& context, FindingList& found) {
  for (const plan::Plan& plan : context.plans) {
    if (!plan.scenario.open || !plan::IsPullRequest(plan.scenario.event)) continue;
    const auto ordinary = OrdinaryJobs(context, plan.scenario.event);
    for (const plan::Run& run : plan.runs) CheckRun(run, ordinary, context, found);
  }
}

bool Cancels(const plan::Run& later, const plan::Run& earlier) {
  return later.concurrency != nullptr && expr::Truth(later.concurrency->cancels).is_true() &&
         expr::Display(later.concurrency->group) == expr::Display(earlier.concurrency->group) &&
         !absl::StrContains(expr::Display(later.concurrency->group), "github.run_");
}

// Returns the workflow and id of each top-level job that the plan skips.
std::set<std::pair<std::string_view, std::string_view>> SkippedIn(const plan::Plan& plan) {
  std::set<std::pair<std::string_view, std::string_view>> skipped;
  for (const plan::Job& job : plan.jobs) {
    if (job.status == plan::Status::kSkipped && job.levels.size() == 1)
      skipped.emplace(job.workflow, job.levels[0].job_id);
  }
  return skipped;
}

void CheckSkippedByLabel(const CheckContext& context, FindingList& found) {
  const auto ordinary = std::ranges::find(context.plans, plan::kPullRequest,
                                          [](const plan::Plan& it) { return it.scenario.name; });
  if (!context.labeled || ordinary == context.plans.end()) return;
  const auto skipped = SkippedIn(*context.labeled);
  absl::flat_hash_set<std::string_view> reported;
  for (const bool required : {true, false}) {
    for (const plan::Job& job : ordinary->jobs) {
      if (job.status == plan::Status::kSkipped ||
          !skipped.contains({job.workflow, job.levels[0].job_id}))
        continue;
      const bool cancels =
          Cancels(*context.labeled->RunOf(job.workflow), *ordinary->RunOf(job.workflow));
      if (!(required ? context.IsRequired(job) : cancels) || !reported.insert(job.workflow).second)
        continue;
      found.Warning(
          job.levels[0].visit->definition->condition_location, {{"job", job.levels[0].job_id}},
          absl::StrCat("adding any label to a pull request ", cancels ? "cancels its run and " : "",
                       "starts a new run that skips ", Quote(job.name),
                       required ? ", and a skipped job passes as a required check. Test "
                                  "github.event.pull_request.labels instead of the event's label"
                                : ". Add ${{ github.event.label.name }} to the concurrency group"));
      if (!required)
        found.OfferGroup(*ordinary->RunOf(job.workflow)->concurrency,
                         "-${{ github.event.label.name }}");
    }
  }
}

}  // namespace

const Check kRequiredCheckMissing = {
    "required-check-missing", "No job reports a required check.",
    "Require a name that a job reports, with its matrix values and callers, or rename the job. "
    "Waive a check that another app reports.",
    CheckRequiredCheckMissing};

const Check kRequiredCheckPending = {
    "required-check-pending", "A skipped workflow or job can leave a required check pending.",
    "A workflow that does not start reports nothing, and a skipped matrix or call reports only the "
    "job's own name. Require a job that always reports and needs the others.",
    CheckRequiredCheckPending};

const Check kMissingActivityType = {
    "missing-activity-type",
    "A job tests a pull request's draft state or labels, but changing them starts no run.",
    "List `types` under the trigger: opened, synchronize, reopened, and ready_for_review or "
    "labeled.",
    CheckMissingActivityType};

const Check kSkippedByLabel = {
    "skipped-by-label",
    "Adding any label replaces a pull request's run with one that skips its jobs.",
    "Run the job for every activity type of the workflow, or move the jobs that a label starts "
    "into a workflow of its own.",
    CheckSkippedByLabel};

}  // namespace muster::checks

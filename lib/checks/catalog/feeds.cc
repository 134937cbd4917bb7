// Checks of the jobs that pass the catalog's matrices to a workflow: feed-without-gather,
// affected-without-files and unguarded-matrix.

#include "lib/planner/feeds.h"

#include <algorithm>
#include <cstddef>
#include <ranges>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/strings/str_cat.h"
#include "lib/base/changes.h"
#include "lib/base/containers.h"
#include "lib/base/diagnostics.h"
#include "lib/base/source.h"
#include "lib/base/text_edit.h"
#include "lib/base/unicode.h"
#include "lib/base/wording.h"
#include "lib/catalog/catalog.h"
#include "lib/catalog/rule_text.h"
#include "lib/checks/check.h"
#include "lib/checks/check_context.h"
#include "lib/checks/finding_list.h"
#include "lib/expr/syntax.h"
#include "lib/expr/value.h"
#include "lib/glob/glob.h"
#include "lib/plan/definition.h"
#include "lib/plan/job.h"
#include "lib/plan/plan.h"
#include "lib/plan/scenario.h"
#include "lib/planner/plans.h"
#include "lib/workflow/workflow.h"
#include "lib/yaml/editable.h"

namespace muster::checks {
namespace {

using planner::FeedFault;

Subject SubjectOf(const FeedFault& fault) {
  return {
      {"workflow", fault.feed->workflow}, {"job", fault.feed->job}, {"matrix", fault.feed->matrix}};
}

void CheckFeedWithoutGather(const CheckContext& context, FindingList& found) {
  for (const FeedFault& fault : context.feed_faults) {
    if (fault.kind == FeedFault::Kind::kNoChangedFiles) continue;
    const catalog::Feed& feed = *fault.feed;
    found.Warning(feed.location, SubjectOf(fault),
                  absl::StrCat(planner::Describe(fault),
                               ", so an edit to the catalog does not change that job's output. Run "
                               "`muster-gather --matrix ",
                               feed.matrix, feed.target_os.empty() ? "" : " --target-os ",
                               feed.target_os, "` in that job, or remove this feed"));
    if (fault.kind == FeedFault::Kind::kNoGather)
      found.Offer("Remove the feed", {catalog::RemoveRule(feed.location)}, Fix::kAnything);
  }
}

void CheckAffectedWithoutFiles(const CheckContext& context, FindingList& found) {
  for (const FeedFault& fault : context.feed_faults) {
    if (fault.kind != FeedFault::Kind::kNoChangedFiles) continue;
    found.Warning(fault.job->location, SubjectOf(fault),
                  absl::StrCat(planner::Describe(fault), ", so every row of matrix ",
                               Quote(fault.feed->matrix),
                               " counts as affected by every change. Pass `--changed-since REV` to "
                               "muster-gather, and check out enough history to reach REV"));
  }
}

// Returns scenarios that each change one file, which starts the workflow but may affect no row.
std::vector<plan::Scenario> UnrelatedChanges(const plan::Plan& plan, const CheckContext& context) {
  constexpr size_t kMostSamples = 8;
  std::vector<std::string> files = {"unrelated.file"};
  for (const workflow::Workflow* workflow : context.project.library.Usable()) {
    const workflow::Trigger* trigger = workflow->On(plan.scenario.event);
    const auto is_fed = [&](const plan::Job& job) {
      return job.workflow == workflow->path &&
             job.unevaluated.contains(std::string(plan::kPathsPart));
    };
    if (trigger == nullptr || !trigger->paths || trigger->paths->ignores ||
        std::ranges::none_of(plan.jobs, is_fed))
      continue;
    for (const glob::Glob& glob : trigger->paths->globs | std::views::take(kMostSamples))
      AppendUnique(files, glob.Sample());
  }
  return Mapped(files, [&](const std::string& file) {
    plan::Scenario scenario = plan.scenario;
    scenario.changed_files = ModifiedFiles({&file, 1});
    return scenario;
  });
}

// Skips the job if the count is 0, and adds the count to the outputs if it is not there yet.
void OfferGuard(const workflow::JobSpec& job, const workflow::JobSpec& gather,
                const catalog::Feed& feed, FindingList& found) {
  const std::string count = planner::CountOutputOf(feed, gather);
  const workflow::Binding* rows = FindFolded(gather.outputs, feed.output);
  const expr::Node* read = rows == nullptr ? nullptr : rows->value.expression.get();
  const bool is_output = FindFolded(gather.outputs, count) != nullptr;
  if (!is_output && (read == nullptr || read->Path().size() < 2)) return;
  found.OfferCondition(job, absl::StrCat("needs.", feed.job, ".outputs.", count, " > 0"));
  if (is_output) return;
  const std::string value = absl::StrCat("${{ ", read->operands[0].ToString(), ".",
                                         planner::CountBeside(read->Path().back(), feed), " }}");
  found.Offer("",
              found.At(rows->location).Parent().Merge(yaml::Entry(count, expr::Value::Of(value))),
              Fix::kWhenJobsRun);
}

void ReportEmptied(const plan::Plan& plan, const plan::Run& run, const CheckContext& context,
                   FindingList& found) {
  for (const catalog::Feed& feed : context.catalog().facts.feeds) {
    const Location& rows = context.catalog().FindMatrix(feed.matrix)->location;
    const auto is_refusal = [&](const Diagnostic& it) {
      return it.severity == Severity::kError && it.location == rows;
    };
    if (std::ranges::none_of(run.problems.all(), is_refusal) ||
        Contains(context.feed_faults, &feed, &FeedFault::feed))
      continue;
    for (const auto& visit : run.visits) {
      // A job whose matrix fails is not in the plan.
      const auto is_from_it = [&](const plan::Job& job) {
        return Contains(job.levels, visit, &plan::Level::visit);
      };
      const WrittenJob* written = context.written.Of(visit.get());
      if (!visit->matrix_is_unknown || written == nullptr ||
          std::ranges::any_of(plan.jobs, is_from_it) ||
          found.Repeats(written->job->location.ToString()))
        continue;
      const workflow::JobSpec* gather = FindFolded(written->workflow->jobs, feed.job);
      const std::string count =
          gather == nullptr ? feed.count_output : planner::CountOutputOf(feed, *gather);
      found.Warning(
          written->job->location, written->About("matrix", feed.matrix),
          absl::StrCat("job ", Quote(written->job->name), " fails on ", plan.scenario.event,
                       " if the change affects no row of matrix ", Quote(feed.matrix),
                       ", because GitHub refuses an empty matrix. Skip it with `if: needs.",
                       feed.job, ".outputs.", count,
                       " > 0`, and add that count to the `outputs` of ", Quote(feed.job)));
      if (gather != nullptr) OfferGuard(*written->job, *gather, feed, found);
    }
  }
}

void CheckUnguardedMatrix(const CheckContext& context, FindingList& found) {
  std::vector<plan::Scenario> scenarios;
  for (const plan::Plan& plan : context.plans) {
    const auto depends_on_files = [](const plan::Job& job) {
      return job.unevaluated.contains(std::string(plan::kPathsPart));
    };
    const plan::Scenario& scenario = plan.scenario;
    if (!context.catalog().facts.feeds.empty() && !scenario.open && scenario.matrix.empty() &&
        !Contains(scenarios, scenario.event, &plan::Scenario::event) &&
        std::ranges::any_of(plan.jobs, depends_on_files))
      Append(scenarios, UnrelatedChanges(plan, context));
  }
  if (scenarios.empty()) return;
  const absl::StatusOr<std::vector<plan::Plan>> plans =
      planner::MakePlans(context.project, scenarios);
  if (!plans.ok()) {
    found.MarkNotRun();
    return;
  }

  for (const plan::Plan& plan : *plans) {
    for (const plan::Run& run : plan.runs) ReportEmptied(plan, run, context, found);
  }
}

}  // namespace

const Check kFeedWithoutGather = {
    "feed-without-gather", "The job that a feed names never runs gather for the feed's matrix.",
    "Run muster-gather in the job, with the feed's matrix and target OS, or remove the feed.",
    CheckFeedWithoutGather};

const Check kAffectedWithoutFiles = {
    "affected-without-files", "A rule keeps affected rows, but gather is given no changed files.",
    "Pass --changed-since or --changed to muster-gather.", CheckAffectedWithoutFiles};

const Check kUnguardedMatrix = {
    "unguarded-matrix", "A change can leave a matrix from the catalog empty, which fails the run.",
    "Skip the job when the count that gather writes is 0.", CheckUnguardedMatrix};

}  // namespace muster::checks

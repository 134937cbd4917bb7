// Checks for jobs that are skipped by mistake: unreachable-job and skipped-through-always.

#include <algorithm>
#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/container/flat_hash_set.h"
#include "absl/strings/str_cat.h"
#include "lib/base/containers.h"
#include "lib/base/unicode.h"
#include "lib/base/wording.h"
#include "lib/checks/check.h"
#include "lib/checks/check_context.h"
#include "lib/checks/expressions/analysis.h"
#include "lib/checks/finding_list.h"
#include "lib/expr/source.h"
#include "lib/expr/syntax.h"
#include "lib/expr/unknown.h"
#include "lib/expr/value.h"
#include "lib/plan/definition.h"
#include "lib/plan/job.h"
#include "lib/plan/plan.h"
#include "lib/workflow/workflow.h"

namespace muster::checks {
namespace {

using workflow::JobSpec;

// Returns whether the job's `if` tests for another repository, or may do so.
bool IsForAnotherRepository(const WrittenJob& written, const std::optional<std::string>& name) {
  return std::ranges::any_of(written.reads, [&](const Read& read) {
    if (!read.IsInJobIf()) return false;
    if (read.Under({"github", "event", "repository"})) return true;
    if (!read.Under({"github", "*"}) || !read.path[1].starts_with("repository") || !name)
      return false;
    const expr::Node* test = read.parent;
    if (test == nullptr || test->kind != expr::Node::Kind::kComparison ||
        !test->operands[1].literal.is_string())
      return true;
    const std::string own = read.path[1] == "repository" ? *name : name->substr(0, name->find('/'));
    return EqualsFolded(test->operands[1].literal.string(), own) != (test->name == "==");
  });
}

// Returns whether the job's `if` needs a cancelled run, which no plan models, or tests a cron,
// which impossible-cron checks.
bool IsForOtherCircumstances(const JobSpec& job) {
  if (!job.condition || job.condition->expression == nullptr) return false;
  const auto is_cancelled = [](const expr::Node& node) { return node.IsCallOf("cancelled"); };
  bool other = false;
  int cancels = 0;
  job.condition->expression->Walk([&](const expr::Node& node) {
    other |= node.IsPath("github.event.schedule");
    if (is_cancelled(node)) ++cancels;
    if (node.kind == expr::Node::Kind::kNot && is_cancelled(node.operands[0])) --cancels;
  });
  return other || cancels > 0;
}

struct Reach {
  explicit Reach(const CheckContext& context) {
    // skipped-through-always reports these jobs, with the cause.
    for (const plan::Job& job : context.jobs) {
      if (job.levels[0].skipped_by_ancestor.is_true())
        reached.insert(job.levels[0].visit->definition.get());
    }
    for (const plan::Plan& plan : context.plans) {
      for (const plan::Run& run : plan.runs) {
        // After an error, it is unknown which jobs would have run.
        can_be_judged.try_emplace(run.workflow, true).first->second &=
            !run.problems.has_errors() && !run.refusal;
        for (const auto& visit : run.visits) reached.insert(visit->definition.get());
      }
    }
  }

  absl::flat_hash_set<const plan::Definition*> reached;
  absl::flat_hash_map<std::string_view, bool> can_be_judged;  // By workflow.
};

void CheckUnreachableJob(const CheckContext& context, FindingList& found) {
  Reach reach(context);
  for (const workflow::Workflow* workflow : context.project.library.Usable()) {
    if (!reach.can_be_judged[workflow->path]) continue;
    std::vector<bool> cut_off(workflow->jobs.size());
    for (const size_t index : workflow->order) {
      const JobSpec& job = workflow->jobs[index];
      const bool follows =
          std::ranges::any_of(job.needs, [&](size_t need) -> bool { return cut_off[need]; });
      const bool never = !reach.reached.contains(job.definition.get());
      cut_off[index] = never || follows;
      if (!never || follows || IsDisabled(job) || IsForOtherCircumstances(job)) continue;
      if (IsForAnotherRepository(*context.written.Of(*job.definition),
                                 context.project.repository.name))
        continue;
      found.Warning(
          job.condition ? job.condition->location : job.location, {{"job", job.name}},
          absl::StrCat(
              "job ", Quote(job.name), " never runs: ",
              job.needs.empty() ? "its `if` is false" : "it or a job that it needs is skipped",
              " on every event of this workflow (", Enumerate(NamesOf(workflow->triggers)),
              "). Correct the condition, or write `if: false` to disable the job"));
    }
  }
}

// Changed files and inputs can have any value, so a condition on them alone can be true. That is
// not known for step outputs and settings.
bool CanHappen(const expr::Condition& condition) {
  return expr::AllAre(expr::SourcesOf(condition),
                      {expr::Source::Kind::kChangedFiles, expr::Source::Kind::kInput});
}

// Returns the indirect needs that the plan skips by their `if`, or else those that it may skip.
std::vector<std::string> Suspects(const WrittenJob& written, const plan::Plan& plan,
                                  const plan::Job& job) {
  std::vector<std::string> skipped;
  std::vector<std::string> conditional;
  for (const size_t index : written.workflow->AncestorsOf(*written.job)) {
    const workflow::JobSpec& ancestor = written.workflow->jobs[index];
    if (!ancestor.condition || Contains(written.job->needs, index)) continue;
    const bool is_reached =
        Contains(plan.RunOf(job.workflow)->visits, ancestor.definition, &plan::Visit::definition);
    if (!is_reached || !ancestor.checks_status)
      (is_reached ? conditional : skipped).push_back(ancestor.name);
  }
  return skipped.empty() ? conditional : skipped;
}

// Returns the level's job if it can be skipped although its needs succeed, or else null. With
// `certain`, that must be known to be possible; without it, the job must have no `if`.
const WrittenJob* SkippedByAncestor(const CheckContext& context, const plan::Level& level,
                                    bool certain) {
  const WrittenJob* written =
      level.skipped_by_ancestor.is_false() ? nullptr : context.written.Of(level.visit.get());
  if (written == nullptr) return nullptr;
  const bool counts = certain ? CanHappen(level.skipped_by_ancestor) : !written->job->condition;
  return counts ? written : nullptr;
}

void Report(const CheckContext& context, bool certain,
            absl::flat_hash_set<const WrittenJob*>& reported, FindingList& found) {
  for (const plan::Plan& plan : context.plans) {
    if (plan.scenario.open) continue;
    for (const plan::Job& job : plan.jobs) {
      for (const plan::Level& level : job.levels) {
        const WrittenJob* written = SkippedByAncestor(context, level, certain);
        if (written == nullptr || !reported.insert(written).second) continue;
        const std::vector<std::string> suspects = Suspects(*written, plan, job);
        if (suspects.empty()) continue;
        found.Warning(
            written->job->definition->needs_location, {{"job", level.job_id}},
            absl::StrCat("on ", plan.scenario.name, ", job ", Quote(level.job_id),
                         " is skipped whenever ", suspects.size() > 1 ? "one of " : "",
                         Enumerate(Mapped(suspects, Quote), 3),
                         " is skipped earlier in the chain, even though the jobs in its own "
                         "`needs` succeed. Add `!cancelled() && !failure()` to its `if`"));
      }
    }
  }
}

void CheckSkippedThroughAlways(const CheckContext& context, FindingList& found) {
  const auto is_passed_over = [](const plan::Job& job) {
    return !std::ranges::all_of(job.levels, &expr::Condition::is_false,
                                &plan::Level::skipped_by_ancestor);
  };
  if (std::ranges::none_of(context.jobs, is_passed_over)) return;
  absl::flat_hash_set<const WrittenJob*> reported;
  for (const bool certain : {true, false}) Report(context, certain, reported, found);
}

}  // namespace

const Check kUnreachableJob = {"unreachable-job", "A job never runs, on any event.",
                               "Fix its `if` or its `needs`, or add the trigger that it waits for. "
                               "To disable a job on purpose, write `if: false`.",
                               CheckUnreachableJob};

const Check kSkippedThroughAlways = {
    "skipped-through-always",
    "A job is skipped because an earlier job is, even though a job with always() runs between "
    "them.",
    "A job with no status function in its `if` is skipped if any job that it needs is skipped, "
    "directly or through other jobs. Give it `if: ${{ !cancelled() && !failure() }}`.",
    CheckSkippedThroughAlways};

}  // namespace muster::checks

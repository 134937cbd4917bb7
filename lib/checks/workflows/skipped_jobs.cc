// Checks for what is skipped by mistake: unreachable-job, unreachable-step, idle-trigger and
// skipped-through-always.

#include <algorithm>
#include <array>
#include <cstddef>
#include <optional>
#include <set>
#include <span>
#include <string>
#include <string_view>
#include <tuple>
#include <utility>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/container/flat_hash_set.h"
#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_split.h"
#include "lib/base/containers.h"
#include "lib/base/diagnostics.h"
#include "lib/base/source.h"
#include "lib/base/text_edit.h"
#include "lib/base/unicode.h"
#include "lib/base/wording.h"
#include "lib/checks/check.h"
#include "lib/checks/check_context.h"
#include "lib/checks/expressions/analysis.h"
#include "lib/checks/finding_list.h"
#include "lib/checks/step_finder.h"
#include "lib/evaluate/job_scope.h"
#include "lib/evaluate/triggering.h"
#include "lib/expr/source.h"
#include "lib/expr/syntax.h"
#include "lib/expr/unknown.h"
#include "lib/expr/value.h"
#include "lib/plan/definition.h"
#include "lib/plan/job.h"
#include "lib/plan/plan.h"
#include "lib/plan/scenario.h"
#include "lib/steps/actions.h"
#include "lib/workflow/template.h"
#include "lib/workflow/workflow.h"
#include "lib/yaml/editable.h"

namespace muster::checks {
namespace {

using workflow::JobSpec;

// Returns whether the `if` of the job, or of its step, tests for another repository or may do so.
bool IsForAnotherRepository(const WrittenJob& written, const std::optional<std::string>& name,
                            std::optional<size_t> step = {}) {
  return std::ranges::any_of(written.reads, [&](const Read& read) {
    if (read.within->key != "if" || read.within->step != step) return false;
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

// Returns whether the job is off on purpose, or is for runs that no plan models.
bool IsForOtherRuns(const WrittenJob& written, const CheckContext& context) {
  return IsDisabled(written.job->condition) || AsksForCancelledRun(written.job->condition) ||
         IsForAnotherRepository(written, context.project.repository.name);
}

// Returns what is known of a plan's ref. A guess at the default branch proves nothing.
expr::Condition KnownRef(const plan::Plan& plan, const CheckContext& context) {
  return context.project.repository.default_branch_is_guessed ? true : context.RefOf(plan);
}

bool CanRun(const plan::Job& job, const expr::Condition& ref) {
  return job.status != plan::Status::kSkipped && (ref.is_true() || (job.condition & ref).CanHold());
}

struct Reach {
  explicit Reach(const CheckContext& context) {
    // skipped-through-always reports these jobs, with the cause.
    for (const plan::Job& job : context.jobs) {
      if (job.levels[0].skipped_by_ancestor.is_true())
        reached.insert(job.levels[0].visit->definition.get());
    }
    for (const plan::Plan& plan : context.plans) {
      const expr::Condition ref = KnownRef(plan, context);
      absl::flat_hash_set<const plan::Visit*> on_other_refs;
      for (const plan::Job& job : ref.is_true() ? std::span<const plan::SharedJob>() : plan.jobs) {
        if (!(job.levels[0].run_if & ref).CanHold())
          on_other_refs.insert(job.levels[0].visit.get());
      }
      for (const plan::Run& run : plan.runs) {
        // After an error, it is unknown which jobs would have run.
        can_be_judged.try_emplace(run.workflow, true).first->second &=
            !run.problems.has_errors() && !run.refusal;
        for (const auto& visit : run.visits) {
          if (!on_other_refs.contains(visit.get())) reached.insert(visit->definition.get());
        }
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
      const WrittenJob& written = *context.written.Of(*job.definition);
      const auto reads = [&](std::string_view start) {
        return std::ranges::any_of(written.reads, [&](const Read& it) {
          return it.IsInJobIf() && absl::StrJoin(it.path, ".").starts_with(start);
        });
      };
      // impossible-cron checks the tests of a cron.
      if (!never || follows || IsForOtherRuns(written, context) || reads("github.event.schedule"))
        continue;
      const std::string effect = absl::StrCat("job ", Quote(job.name), " never runs");
      const Location& at = job.definition->condition_location;
      found.Report(
          Severity::kWarning, at, {{"job", job.name}},
          absl::StrCat(
              effect, ": ",
              job.needs.empty() ? "its `if` is false" : "it or a job that it needs is skipped",
              " on every event of this workflow (", Enumerate(NamesOf(workflow->triggers)), "). ",
              workflow->On(plan::kPullRequestTarget) != nullptr && reads("github.ref")
                  ? "On pull_request_target the ref is the default branch; test github.base_ref"
                  : "Correct the condition, or write `if: false` to disable the job"),
          {{at}, effect});
    }
  }
}

// Finds the steps whose `if` holds in no run of their job.
class StepReach {
 public:
  explicit StepReach(const CheckContext& context) : context_(context), finder_(context) {
    for (const plan::Plan& plan : context.plans) {
      // No ordinary plan stands for the callers in other repositories, or for every payload.
      if (!plan.scenario.open) continue;
      const expr::Condition ref = KnownRef(plan, context);
      for (const plan::Job& job : plan.jobs) Inspect(plan, job, ref);
    }
  }

  // These are false for a step with no `if`.
  bool IsReached(const workflow::Step& step) const {
    return step.condition && reached_.contains(step.condition->location);
  }
  bool IsUnreachable(const WrittenJob& written, const workflow::Step& step) const {
    return step.condition && seen_.contains(&written) && !IsReached(step);
  }

 private:
  void Inspect(const plan::Plan& plan, const plan::Job& job, const expr::Condition& ref) {
    const WrittenJob* written = context_.written.Of(job.levels.back().visit.get());
    if (written == nullptr || !CanRun(job, ref)) return;
    seen_.insert(written);
    std::optional<evaluate::JobScope> scope;
    expr::Condition runs;
    for (size_t i = 0; i < written->job->steps.size(); ++i) {
      const std::optional<workflow::Template>& condition = written->job->steps[i].condition;
      if (!condition || reached_.contains(condition->location)) continue;
      if (!scope) {
        scope = finder_.ScopeOf(plan, job);
        // The plan's own unknowns about needs may be those of a caller.
        scope->Assume("needs", expr::NewUnknownContext({.name = "needs", .reader = "a step"},
                                                       expr::Unknown::Type::kAny));
        runs = job.condition & ref & HoldsWithAnyStatus(written->job->condition, scope->scope());
      }
      const bool reads_env = absl::StrContainsIgnoreCase(condition->location.text(), "env");
      if ((runs & HoldsWithAnyStatus(condition, reads_env ? scope->AtStep(i, finder_.workspace())
                                                          : scope->scope()))
              .CanHold())
        reached_.insert(condition->location);
    }
  }

  const CheckContext& context_;
  StepFinder finder_;
  absl::flat_hash_set<const WrittenJob*> seen_;
  absl::flat_hash_set<Location> reached_;  // By place, as an alias can put a step into many jobs.
};

// Returns whether the step is kept for a matrix value that comes and goes. One for a version, or
// for values that the matrix has but never combines, was meant to run.
bool IsForMissingRow(const WrittenJob& written, size_t position) {
  const workflow::Step& step = written.job->steps[position];
  std::set<std::string> keys;
  bool has_all = true;
  bool names_version = false;
  for (const Read& it : written.reads) {
    if (it.within->key != "if" || it.within->step != position || !it.Under({"matrix", "*"}))
      continue;
    keys.insert(it.path[1]);
    const std::string value =
        it.parent == nullptr ? "" : expr::ToText(it.parent->operands.back().literal);
    has_all &=
        written.job->strategy && absl::StrContains(written.job->strategy->location.text(), value);
    names_version |= absl::StrContains(value, '.') && absl::ascii_isdigit(value[0]);
  }
  const bool only_installs =
      step.run &&
      std::ranges::all_of(
          std::vector<std::string>(absl::StrSplit(step.run->Raw(), '\n', absl::SkipEmpty())),
          [](const std::string& line) {
            return absl::StrContains(line, "install") || absl::StrContains(line, "pacman");
          });
  return !keys.empty() && (only_installs || (!names_version && (!has_all || keys.size() == 1)));
}

// Returns whether the job lacks nothing without the step.
bool IsSpare(const WrittenJob& written, size_t position, const StepReach& reach) {
  using enum steps::Role;
  const workflow::Step& step = written.job->steps[position];
  const auto does_work = [&](const JobStep& it) {
    return it.position == position && (it.facts->runs_programs || it.facts->asserts) &&
           !Contains(std::array{kCheckout, kCache, kSetup, kMonitor}, it.facts->role);
  };
  const auto runs_copy = [&](const JobSpec& job) {
    return std::ranges::any_of(job.steps, [&](const workflow::Step& it) {
      return reach.IsReached(it) && it.condition->Raw() == step.condition->Raw() &&
             it.uses == step.uses && it.name == step.name && (!it.name.empty() || !it.run);
    });
  };
  return std::ranges::none_of(written.steps, does_work) || IsForMissingRow(written, position) ||
         std::ranges::any_of(written.workflow->jobs, runs_copy);
}

void CheckUnreachableStep(const CheckContext& context, FindingList& found) {
  const StepReach reach(context);
  for (const WrittenJob& written : context.written) {
    if (AsksForCancelledRun(written.job->condition)) continue;
    for (size_t i = 0; i < written.job->steps.size(); ++i) {
      const workflow::Step& step = written.job->steps[i];
      if (!reach.IsUnreachable(written, step) || IsDisabled(step.condition) ||
          IsForAnotherRepository(written, context.project.repository.name, i))
        continue;
      const std::string condition = step.condition->expression->ToString();
      found.Report(NoteIf(IsSpare(written, i, reach)), step.condition->location,
                   written.About("condition", condition),
                   absl::StrCat("this step never runs: `", Ellipsize(condition, 150),
                                "` is false whenever its job runs. "
                                "Correct the condition, or remove the step"),
                   {{step.condition->location}, "the step never runs"});
    }
  }
}

// Returns whether the runs that the trigger starts have a use although they skip every job.
bool IsIdleOnPurpose(const workflow::Workflow& workflow, const plan::Plan& plan,
                     const CheckContext& context) {
  const std::string& event = plan.scenario.event;
  // A skipped job passes as a required check, and an empty run still cancels an earlier one.
  const auto is_required = [&](const plan::Job& it) {
    return it.workflow == workflow.path && context.IsRequired(it);
  };
  return event == plan::kWorkflowCall || event == plan::kMergeGroup ||
         (workflow.concurrency && workflow.concurrency->cancels &&
          (event == "delete" || Contains(workflow.On(event)->types, "closed"))) ||
         (plan::IsPullRequest(event) && std::ranges::any_of(plan.jobs, is_required)) ||
         std::ranges::any_of(workflow.jobs, [&](const JobSpec& it) {
           return IsForOtherRuns(*context.written.Of(*it.definition), context);
         });
}

void ReportIdle(const workflow::Workflow& workflow, const plan::Scenario& scenario,
                FindingList& found) {
  // Jobs that pick their events are skipped knowingly, and often must be to pass as required
  // checks.
  const bool is_known =
      HasWord("push pull_request", scenario.event) &&
      Contains(ComparisonsWith(workflow, "github.event_name"), true, &Comparison::in_job_if);
  const workflow::Trigger& trigger = *workflow.On(scenario.event);
  const auto schedule = std::ranges::find_if(
      trigger.schedules, [&](const auto& it) { return evaluate::IsOnSchedule(scenario, it); });
  const std::string what = scenario.cron ? "the schedule " + Quote(*scenario.cron) : scenario.event;
  Subject subject = {{"event", scenario.event}};
  if (scenario.cron) subject["cron"] = *scenario.cron;
  found.Report(
      NoteIf(is_known), scenario.cron ? schedule->location : trigger.location, std::move(subject),
      absl::StrCat("every job is skipped on ", what,
                   ", so its runs do nothing. Let a job's `if` accept it",
                   plan::IsPullRequest(scenario.event) ? "" : ", or remove it from `on`"),
      {Mapped(workflow.jobs, [](const JobSpec& it) { return it.definition->condition_location; })});
  const yaml::Editable at = scenario.cron ? found.At().Parent() : found.At();
  if (!plan::IsPullRequest(scenario.event) && trigger.inputs.empty())
    found.Offer("Remove " + what, at.Remove(), Fix::kWhenJobsRun);
}

void CheckIdleTrigger(const CheckContext& context, FindingList& found) {
  // The two plans of push count as one, and each cron counts by itself.
  using Key = std::tuple<std::string_view, std::string_view, std::optional<std::string>>;
  OrderedMap<Key, const plan::Plan*> started;
  std::set<Key> busy;
  absl::flat_hash_set<std::string_view> ever_busy;
  for (const plan::Plan& plan : context.plans) {
    if (!plan.scenario.open) continue;
    const auto key = [&](std::string_view workflow) {
      return Key(workflow, plan.scenario.event, plan.scenario.cron);
    };
    const expr::Condition ref = KnownRef(plan, context);
    for (const plan::Run& run : plan.runs) {
      started[key(run.workflow)] = &plan;
      if (run.problems.has_errors() || run.refusal) busy.insert(key(run.workflow));
    }
    for (const plan::Job& job : plan.jobs) {
      if (!CanRun(job, ref)) continue;
      busy.insert(key(job.workflow));
      ever_busy.insert(job.workflow);
    }
  }
  const std::vector<const workflow::Workflow*> workflows = context.project.library.Usable();
  for (const auto& [key, plan] : started) {
    // unreachable-job reports a workflow that never does anything.
    if (busy.contains(key) || !ever_busy.contains(std::get<0>(key))) continue;
    const workflow::Workflow& workflow =
        **std::ranges::find(workflows, std::get<0>(key), &workflow::Workflow::path);
    if (!IsIdleOnPurpose(workflow, *plan, context)) ReportIdle(workflow, plan->scenario, found);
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

// Returns a condition that lets the job run after an earlier skip, but still only after its needs.
std::string SafeCondition(const JobSpec& job) {
  std::string text = "!cancelled() && !failure()";
  for (const std::string& need : job.definition->needs)
    absl::StrAppend(&text, " && needs.", need, ".result == 'success'");

  return text;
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
        const std::string test = SafeCondition(*written->job);
        const auto own = written->job->condition.value_or(workflow::Template()).expression;
        found.Warning(
            written->job->definition->needs_location, {{"job", level.job_id}},
            absl::StrCat("on ", plan.scenario.name, ", job ", Quote(level.job_id),
                         " is skipped whenever ", suspects.size() > 1 ? "one of " : "",
                         Enumerate(Mapped(suspects, Quote), 3),
                         " is skipped earlier in the chain, even though the jobs in its own "
                         "`needs` succeed. Write `if: ${{ ",
                         test, own ? " && (" + own->ToString() + ")" : "", " }}`"));
        found.OfferCondition(*written->job, test);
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

const Check kUnreachableStep = {
    "unreachable-step", "A step never runs, whenever its job does.",
    "Its `if` contradicts the job's `if`, its matrix or the workflow's triggers. "
    "Correct one of them, or remove the step.",
    CheckUnreachableStep};

const Check kIdleTrigger = {
    "idle-trigger", "Every job of a workflow is skipped on one of its triggers.",
    "Let the jobs' conditions accept the event, or remove the trigger.", CheckIdleTrigger};

const Check kSkippedThroughAlways = {
    "skipped-through-always",
    "A job is skipped because an earlier job is, even though a job with always() runs between "
    "them.",
    "A job with no status function in its `if` is skipped if any job that it needs is skipped, "
    "directly or through other jobs. Start its `if` with `!cancelled() && !failure()`, and test "
    "that each of its own needs succeeded.",
    CheckSkippedThroughAlways};

}  // namespace muster::checks

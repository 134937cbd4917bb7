#include "lib/evaluate/run.h"

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "absl/functional/function_ref.h"
#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "lib/base/containers.h"
#include "lib/base/diagnostics.h"
#include "lib/base/source.h"
#include "lib/base/wording.h"
#include "lib/evaluate/contexts.h"
#include "lib/evaluate/evaluate_row.h"
#include "lib/evaluate/evaluate_rows.h"
#include "lib/evaluate/memo.h"
#include "lib/evaluate/needs_and_if.h"
#include "lib/evaluate/outcome.h"
#include "lib/evaluate/run_state.h"
#include "lib/evaluate/triggering.h"
#include "lib/expr/evaluate.h"
#include "lib/expr/source.h"
#include "lib/expr/value.h"
#include "lib/plan/job.h"
#include "lib/plan/limits.h"
#include "lib/plan/plan.h"
#include "lib/plan/scenario.h"
#include "lib/workflow/read_triggers.h"
#include "lib/workflow/workflow.h"

namespace muster::evaluate {
namespace {

using workflow::JobSpec;
using workflow::Workflow;

// Adds the job's own condition to a row. Rows are evaluated as if the job were sure to be reached,
// so that scenarios can share them.
plan::SharedJob Reached(const plan::Job& shared, const plan::Job& instance, RunState& state) {
  const expr::Condition& run_if = instance.levels.front().run_if;
  if (instance.condition.is_true() && instance.unevaluated.empty()) return shared;
  plan::Job job = shared;
  job.levels.front().run_if = run_if;
  job.levels.front().skipped_by_ancestor = instance.levels.front().skipped_by_ancestor;
  job.unevaluated.insert(instance.unevaluated.begin(), instance.unevaluated.end());
  if (job.status != plan::Status::kSkipped) {
    job.condition = job.condition.is_true() ? instance.condition
                                            : (instance.condition & job.condition).Decided();
    Conclude(job);
  }
  return state.Keep(std::move(job));
}

// Evaluates the jobs of a run's own workflow, or takes them from the memo.
class RunEvaluator {
 public:
  RunEvaluator(const Workflow& workflow, const RunSetting& setting, Contexts contexts,
               plan::Run& run)
      : workflow_(workflow),
        memo_(setting.memo),
        reuse_(setting.reuse && !setting.explain),
        run_(run),
        start_{.workflow = workflow.path, .condition = run.starts},
        tracker_(reuse_ ? &memo_.questions() : nullptr, std::move(contexts),
                 setting.contexts.scenario().open, run.starts),
        state_{tracker_,      setting.knowledge, setting.workspace, setting.wanted_outputs,
               setting.store, setting.explain},
        needs_and_if_(workflow, start_, tracker_.NewScope(), state_) {
    if (setting.explain) start_.reasons = {run.reason};
  }

  void Evaluate(plan::SharedJobs& jobs) && {
    run_.concurrency = state_.Evaluate(workflow_.concurrency, tracker_.untracked(), run_.starts);
    for (Diagnostic& problem : std::exchange(state_.pending, {}).problems)
      run_.problems.Add(std::move(problem));
    std::vector<const Memo::Entry*> entries(workflow_.jobs.size());
    Numbering& numbering = memo_.numbering();
    const int64_t starts = numbering.Of(run_.starts);
    int admitted = 0;
    for (const size_t index : workflow_.order) {
      const JobSpec& job = workflow_.jobs[index];
      int64_t key = numbering.Pair(starts, static_cast<int64_t>(index));
      for (const size_t need : job.needs) key = numbering.Pair(key, entries[need]->result_number);
      entries[index] = &Recall(job, key, [&] { return EvaluateJob(job); });
      const Outcome& outcome = entries[index]->outcome;
      needs_and_if_.Record(index, outcome.job_result);
      for (const Diagnostic& problem : outcome.problems) run_.problems.Add(problem);
      if (!outcome.visits.empty()) Append(run_.visits, outcome.visits);
      for (const auto& source : outcome.assumed) run_.assumed.push_back({job.name, source});
      expr::MergeSources(run_.observed, outcome.observed);
      admitted += outcome.admitted;
      if (admitted <= plan::kMaxJobsPerRun) continue;
      run_.problems.Error(job.location,
                          absl::StrCat("this workflow has more than ", plan::kMaxJobsPerRun,
                                       " jobs, which is the most that Muster expands"));
      return;
    }
    jobs.reserve(jobs.size() + entries.size());
    for (const Memo::Entry* entry : entries) {
      for (const plan::SharedJob job : entry->outcome.jobs) jobs.push_back(job);
    }
    run_.absent = std::move(state_.absent);
  }

 private:
  int IndexOf(const JobSpec& job) const { return static_cast<int>(&job - workflow_.jobs.data()); }

  const Memo::Entry& Recall(const JobSpec& job, int64_t given,
                            absl::FunctionRef<Outcome()> evaluate) {
    const std::string& knowledge = state_.knowledge.Key();
    const size_t size = knowledge.size();
    if (std::exchange(knowledge_size_, size) != size)
      knowledge_ = memo_.numbering().Of(0, expr::Value::String(knowledge));
    const int64_t key = memo_.numbering().Pair(given, knowledge_);
    tracker_.trace().clear();
    if (const Memo::Entry* known = reuse_ ? memo_.Find(key, tracker_) : nullptr) return *known;
    Outcome outcome = evaluate();
    // An outcome that fed catalog rows is not reused, since reuse would not feed them again.
    const bool repeatable = reuse_ && knowledge.size() == size;
    return memo_.Keep(IndexOf(job), repeatable ? std::optional(key) : std::nullopt,
                      tracker_.trace(), std::move(outcome));
  }

  Outcome EvaluateJob(const JobSpec& job) {
    PreparedJob prepared = needs_and_if_.Prepare(job);
    Outcome outcome = std::exchange(state_.pending, {});
    if (prepared.instance.status == plan::Status::kSkipped) {
      outcome.job_result =
          needs_and_if_.Finish(job, prepared, {.why_skipped = prepared.instance.reasons});
      outcome.jobs = {state_.Keep(std::move(prepared.instance))};
      return outcome;
    }
    tracker_.EnterRows(prepared.scope, prepared.instance.condition);
    const Outcome& rows =
        Recall(job, -1 - IndexOf(job), [&] { return EvaluateOwnRows(job, prepared); }).outcome;
    tracker_.LeaveRows();
    outcome.jobs = Mapped(
        rows.jobs, [&](const plan::Job& it) { return Reached(it, prepared.instance, state_); });
    outcome.visits = rows.visits;
    outcome.assumed = rows.assumed;
    outcome.observed = rows.observed;
    Append(outcome.problems, rows.problems);
    outcome.job_result = needs_and_if_.Finish(job, prepared, rows.job_result);
    outcome.admitted = rows.admitted;
    return outcome;
  }

  Outcome EvaluateOwnRows(const JobSpec& job, PreparedJob& prepared) {
    plan::Job sure{.workflow = workflow_.path,
                   .levels = {{.job_id = job.name, .location = job.location}},
                   .reasons = prepared.instance.reasons};
    plan::SharedJobs jobs;
    JobResult job_result =
        EvaluateRows(workflow_, job, std::move(sure), prepared.scope, state_, jobs);
    Outcome outcome = std::exchange(state_.pending, {});
    outcome.jobs = std::move(jobs);
    outcome.job_result = std::move(job_result);
    return outcome;
  }

  const Workflow& workflow_;
  Memo& memo_;
  bool reuse_;
  int64_t knowledge_ = 0;  // The number of its key, when that had this size.
  size_t knowledge_size_ = 0;
  plan::Run& run_;
  plan::Job start_;
  ReadTracker tracker_;
  RunState state_;
  NeedsAndIfEvaluator needs_and_if_;
};

void DescribeTrigger(const workflow::Trigger& trigger, const plan::Scenario& scenario,
                     plan::Run& run) {
  run.trigger_location = trigger.location;
  run.activity_types = workflow::ActivityTypes(trigger);
  run.upstreams = trigger.upstreams;
  for (const workflow::Schedule& schedule : trigger.schedules) {
    if (IsOnSchedule(scenario, schedule)) run.crons.push_back(schedule.cron);
  }
  for (const workflow::Input& input : trigger.inputs) {
    if (input.type == "choice") run.choices.push_back({input.name, input.options, input.location});
    if (input.required && !input.fallback && trigger.name == plan::kWorkflowDispatch)
      run.required_inputs.push_back(absl::AsciiStrToLower(input.name));
  }
}

}  // namespace

plan::Run EvaluateRun(const Workflow& workflow, const RunSetting& setting, plan::SharedJobs& jobs) {
  const plan::Scenario& scenario = setting.contexts.scenario();
  plan::Run run{.workflow = workflow.path, .name = workflow.title(), .starts = false};
  const workflow::Trigger* trigger = workflow.On(scenario.event);
  if (trigger == nullptr) {
    run.reason = {absl::StrCat("the workflow does not start: its events are ",
                               Enumerate(NamesOf(workflow.triggers))),
                  workflow.triggers.empty() ? Location::WholeFile(*workflow.source)
                                            : workflow.triggers.front().location};
    return run;
  }
  const Triggering triggering = MatchTrigger(*trigger, setting.contexts, setting.explain);
  run.starts = triggering.condition;
  run.reason = triggering.reason;
  if (run.starts.is_false()) return run;
  DescribeTrigger(*trigger, scenario, run);
  if (workflow.withheld_permissions.has_errors()) {
    run.refusal = workflow.withheld_permissions.all().front();
    return run;
  }
  RunEvaluator(workflow, setting, setting.contexts.For(workflow, *trigger), run).Evaluate(jobs);
  return run;
}

}  // namespace muster::evaluate
